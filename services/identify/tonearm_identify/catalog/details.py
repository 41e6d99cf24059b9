"""A song's composer, publisher, album and ISRC, from tags, a row or a request."""

import re
from collections.abc import Mapping
from typing import Any

from tonearm_identify.catalog.tables import DETAILS
from tonearm_shared.contract.catalog import MAX_NAME_CHARACTERS
from tonearm_shared.tables.cells import clean_text, plain_value

ISRC = re.compile(r"(?:ISRC:? *)?([A-Z]{2})[- ]?([A-Z0-9]{3})[- ]?([0-9]{2})[- ]?([0-9]{5})")


def clean_name(text: str | None) -> str:
    """As an import would read it back."""
    return clean_text(clean_text(text)[:MAX_NAME_CHARACTERS]) if text else ""


def details_of(values: Mapping[str, Any]) -> dict[str, str]:
    """Those that are given. An ISRC loses its hyphens, and a placeholder such as `n/a` is none."""
    details = {name: text for name in DETAILS if values.get(name) and (text := clean_name(values[name]))}
    if "isrc" in details and (isrc := plain_value(details.pop("isrc"))):
        details["isrc"] = "".join(found.groups()) if (found := ISRC.fullmatch(isrc.upper())) else isrc
    return details
