"""A Spotify track's id, bare or within its URI or link."""

import re

SPOTIFY_ID = re.compile(r"^([0-9A-Za-z]{22})$")
SPOTIFY_LINK = re.compile(r"(?:spotify:track:|open\.spotify\.com/(?:intl-[\w-]+/)?track/)([0-9A-Za-z]{22})\b")


def spotify_id_in(text: str) -> str | None:
    found = SPOTIFY_ID.search(text.strip()) or SPOTIFY_LINK.search(text)
    return found[1] if found else None
