"""What the catalog accepts, by any route."""

MAX_NAME_CHARACTERS = 1000
MAX_URL_CHARACTERS = 2000
FIRST_YEAR = 1870
LAST_YEAR = 2200
MAX_ID = 2**63 - 1
WEB_ADDRESS = r"^(?i:https?)://\S+$"  # a `javascript:` poster must never reach a page
