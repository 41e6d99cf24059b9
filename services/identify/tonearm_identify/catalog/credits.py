"""The people in a free-text credit."""

import re
from functools import lru_cache

from tonearm_shared import names
from tonearm_shared.tables.cells import plain_value

GUEST = re.compile(r"\s[(\[]?(?:feat\.?|ft\.?|featuring)\s|;", re.IGNORECASE)
# Not before the rest of one name: `Hank Williams, Jr.`, `Tyler, the Creator`, `Florence and the Machine`, `AC/DC`.
BETWEEN_NAMES = re.compile(
    r"[;|()\[\]、]|\s/\s|(?<=\w{3})/(?=\w{3})|,(?!\s*(?:jr|sr|the)\b)|(?:&|\s(?:and|\+)\s)(?!\s*(?:the|his|her)\b)"
    r"|\s(?:feat\.?|ft\.?|featuring|with|vs\.?|courtesy of)\s"
    r"|\b(?:performed|sung|written|composed|music|lyrics?|words) by\b",
    re.IGNORECASE,
)
# `Sam & Dave` and `Earth, Wind & Fire` are one act each.
ONE_ACT = re.compile(r"(?:the )?(?:[^\s,]+, )*[^\s,]+,? (?:&|and) [^\s,]+", re.IGNORECASE)
FILLERS = ("the", "and")


def credits_name(credits: str, artist: str) -> bool:
    """Whether the artist, or the lead, is one or more whole names of the credits. `Queen Latifah` holds no `Queen`."""
    if names.spelling(credits) == names.spelling(artist):
        return True
    lead, people = "".join(_people(GUEST.split(artist)[0])), _people(credits)
    for first in range(len(people)):
        run = ""
        for person in people[first:]:
            if (run := run + person) == lead:
                return True
            if not lead.startswith(run):
                break
    return False


def may_share_person(one: str | None, other: str | None) -> bool:
    """False only if both name people, and none of one could be any of the other: `S. Spielberg` is `Steven`."""
    ours, theirs = (
        [found for part in BETWEEN_NAMES.split(plain_value(text or "") or "") if (found := names.words(part))]
        for text in (one, other)
    )
    if not ours or not theirs or names.key(one or "") == names.key(other or ""):
        return True
    return any("".join(a) == "".join(b) or _abbreviates(a, b) or _abbreviates(b, a) for a in ours for b in theirs)


@lru_cache(names.CACHED_TEXTS)
def _people(credits: str) -> tuple[str, ...]:
    acts = (act.strip() for act in GUEST.split(credits))
    parts = (part for act in acts for part in ([act] if ONE_ACT.fullmatch(act) else BETWEEN_NAMES.split(act)))
    people = (words for part in parts if (words := names.marked_words(part)))
    return tuple("".join(word for word in words if word not in FILLERS) or "".join(words) for words in people)


def _abbreviates(short: tuple[str, ...], full: tuple[str, ...]) -> bool:
    """In any order, as the family name comes first in much of the world."""
    initials = {word[0] for word in full if word not in short}
    return any(word in full for word in short) and all(word in full or word in initials for word in short)
