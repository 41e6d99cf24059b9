"""A credit such as `B & A feat. C` as names, in a form that ignores their case, accents and order."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import NamedTuple

from tonearm_hits.names import NOT_LETTERS, PLACEHOLDERS, fold

MAX_CREDITED = 12
GUESTS_FOLLOW = re.compile(r"[\s(\[](?:featuring|feat|ft)\b\.?", re.IGNORECASE)
# The x of "Lil Nas X & Jack Harlow" is no separator, as no name follows it; nor is a dash before an initial.
BETWEEN_NAMES = re.compile(
    r"([,;&/+|]|[\s(](?:and|v[aà]|duet with|with|vs\.?|x(?=\s+[\w$])|[-\u2013](?=\s+[\w$][\w$']))\s)", re.IGNORECASE
)
ARTICLE = re.compile(r"^the\b|\bthe$")
BACKING_BAND = re.compile(r"(?:(?:his|her|their) .*|orch|orchestra|band|chorus|friends|jr)")


class Part(NamedTuple):
    """What stands between two separators."""

    name: str
    """Empty for a backing band, such as `His Orchestra`."""
    text: str
    separator: str
    """The one before it."""


@dataclass(frozen=True, slots=True)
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
    main, guests = _names(leading), _names(following) if following else ()
    if not guests or not main:
        return Credit(main or guests, (), main or guests, (*leading, *following))
    guests = tuple(name for name in guests if name not in main)
    return Credit(main, guests, tuple(sorted(main + guests)), (*leading, *following))


def _parts(text: str) -> list[Part]:
    pieces = ["", *BETWEEN_NAMES.split(text)]
    parts = [Part(_name(pieces[at + 1]), pieces[at + 1], pieces[at]) for at in range(0, len(pieces), 2)]
    if any(part.name for part in parts):
        return parts
    # "The Band" and "!!!" are names too, though nothing is left of them above.
    whole = "".join(fold(text).split())
    return [Part("" if whole in PLACEHOLDERS else whole, text, "")]


def _name(text: str) -> str:
    words = NOT_LETTERS.sub(" ", fold(text)).strip()
    if "the" in words:
        words = ARTICLE.sub("", words).strip()
    name = words.replace(" ", "")
    return "" if name in PLACEHOLDERS or BACKING_BAND.fullmatch(words) else name


def _names(parts: list[Part]) -> tuple[str, ...]:
    return tuple(sorted({part.name for part in parts if part.name})[:MAX_CREDITED])
