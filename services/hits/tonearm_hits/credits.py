"""A credit such as `B & A feat. C` as names, in a form that ignores their case, accents and order."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from tonearm_hits.names import PLACEHOLDERS, fold, spaced

MAX_CREDITED = 12
CACHED_PARTS = 4096  # an artist comes back in other company
GUESTS_FOLLOW = re.compile(r"[\s(\[](?:featuring|feat|ft)\b\.?", re.IGNORECASE)
# The x of "Lil Nas X & Jack Harlow" is no separator, as no name follows it; nor is a dash before an initial.
BETWEEN_NAMES = re.compile(
    r"([,;&/+|]|[\s(](?:and|v[aà]|duet with|with|vs\.?|x(?=\s+[\w$])|[-\u2013](?=\s+[\w$][\w$']))\s)", re.IGNORECASE
)
ARTICLE = re.compile(r"^the\b|\bthe$")
BACKING_BAND = re.compile(r"(?:(?:his|her|their) .*|orch|orchestra|band|chorus|friends|jr)")
BAND = re.compile(r"\W*(?:the|tha|da|his|her|their|los|las|les|die)\s", re.IGNORECASE)
JOINS_WORDS_TOO = frozenset({"&", "+", "and", "va", "và"})
JOINS_A_BAND = frozenset({"with", "vs", "vs."})


class Part(NamedTuple):
    """What stands between two separators."""

    name: str
    """Empty for a backing band, such as `His Orchestra`."""
    text: str
    separator: str
    """The one before it."""


Run = tuple[Part, ...]
"""Parts that could be one name, as `Earth, Wind & Fire` is."""


@dataclass(slots=True, unsafe_hash=True)  # never changed, but a frozen one is slow to make
class Credit:
    """Each tuple of names is sorted, so that their order cannot matter."""

    main: tuple[str, ...] = ()
    guests: tuple[str, ...] = ()
    everyone: tuple[str, ...] = ()
    parts: tuple[Part, ...] = field(default=(), compare=False)
    """As they were written."""


NOBODY = Credit()
COMPILATION = ("variousartists",)


def parse_credit(text: str | None) -> Credit:
    """`B & A feat. C` has the main names `a` and `b`, and the guest `c`."""
    if not text:
        return NOBODY
    first, *rest = GUESTS_FOLLOW.split(unicodedata.normalize("NFKC", text))
    leading, following = _parts(first), _parts(",".join(rest)) if rest else []
    main, guests = names_of(leading), names_of(following) if following else ()
    if not guests or not main:
        return Credit(main or guests, (), main or guests, (*leading, *following))
    guests = tuple(name for name in guests if name not in main)
    return Credit(main, guests, tuple(sorted(main + guests)), (*leading, *following))


def runs_of(credit: Credit) -> list[Run]:
    """The credit's parts, cut wherever a separator surely stands between two artists."""
    if len(parts := credit.parts[: 2 * MAX_CREDITED]) < 2:
        return [parts]
    runs: list[Run] = []
    listed = 0  # the last runs that only commas part, which an `and` after them would join
    for part in parts:
        word = part.separator.strip("( ").lower()
        if word in JOINS_WORDS_TOO or (word in JOINS_A_BAND and BAND.match(part.text)):
            start = -max(listed, 1)
            runs[start:], listed = [(*(each for run in runs[start:] for each in run), part)], 0
        else:
            runs.append((part,))
            listed = listed + 1 if word == "," else 1
    return runs


def _parts(text: str) -> list[Part]:
    pieces = ["", *BETWEEN_NAMES.split(text)]
    parts = list(map(_part, pieces[1::2], pieces[::2]))
    if parts[0].name or any(part.name for part in parts):
        return parts
    # "The Band" and "!!!" are names too, though nothing is left of them above.
    whole = "".join(fold(text).split())
    return [Part("" if whole in PLACEHOLDERS else whole, text, "")]


@lru_cache(CACHED_PARTS)
def _part(text: str, separator: str) -> Part:
    words = spaced(fold(text))
    if "the" in words:
        words = ARTICLE.sub("", words).strip()
    name = words.replace(" ", "")
    return Part("" if name in PLACEHOLDERS or BACKING_BAND.fullmatch(words) else name, text, separator)


def names_of(parts: Iterable[Part]) -> tuple[str, ...]:
    """Sorted."""
    return tuple(sorted({part.name for part in parts if part.name})[:MAX_CREDITED])
