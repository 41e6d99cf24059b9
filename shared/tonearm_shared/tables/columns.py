"""What a table should hold, and how the names in a header are matched to it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

SECONDS_PER_UNIT = {
    **dict.fromkeys(("ms", "milliseconds"), 0.001),
    **dict.fromkeys(("s", "sec", "secs", "seconds"), 1.0),
    **dict.fromkeys(("min", "mins", "minutes"), 60.0),
}
BRACKETED_UNIT = re.compile(r"[(\[]([^()\[\]]*)[)\]]\s*$")
MAX_NAME_CHARACTERS = 200


@dataclass(frozen=True)
class Column:
    """One column of a table. An empty cell, or any cell of an absent column, reads as None."""

    name: str
    kind: Literal["text", "id", "number", "integer", "date"] = "text"
    """An `id` is text that stays a number if JSON sent a whole one. Dates are naive datetimes."""
    required: bool = False
    """The table must have this column."""
    filled: bool = False
    """The table must have this column, with a value in every row."""
    aliases: tuple[str, ...] = ()
    """Other names, best first. Case, spaces and punctuation never matter."""
    minimum: float | None = None
    maximum: float | None = None
    unit: str = ""
    """May follow a number or the column's name. `s` and `ms` also take other units of time."""
    max_length: int = 2000
    description: str = ""


@dataclass(frozen=True)
class Match:
    """Where a header has a column, and the unit that it names."""

    position: int
    unit: str
    preference: int


def name_key(name: str) -> str:
    """`Artist Name`, `artist_name` and `artistName` are one name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


class HeaderMatcher:
    """Finds columns among the names of a CSV header or the keys of a JSON object."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = columns
        self._by_key: dict[str, tuple[Column, int]] = {}
        # A column's own name is entered last, so that it wins over another column's alias.
        for column in columns:
            for preference, alias in enumerate(column.aliases, 1):
                self._by_key[name_key(alias)] = column, preference
        for column in columns:
            self._by_key[name_key(column.name)] = column, 0

    def match(self, header: Iterable[str]) -> dict[str, list[Match]]:
        """For each column found, the places that have its best name: one, unless it is doubled."""
        found: dict[str, list[Match]] = {}
        for position, name in enumerate(header):
            if len(name) > MAX_NAME_CHARACTERS:
                continue
            for stem, unit in _readings(name):
                if entry := self._by_key.get(name_key(stem)):
                    column, preference = entry
                    found.setdefault(column.name, []).append(Match(position, unit, preference))
                    break
        best = {name: min(each.preference for each in found[name]) for name in found}
        return {name: [m for m in found[name] if m.preference == best[name]] for name in found}

    def missing(self, found: Iterable[str]) -> list[str]:
        """The columns that a table must have and that are not among those found."""
        present = set(found)
        return [c.name for c in self.columns if (c.required or c.filled) and c.name not in present]


def _readings(name: str) -> Iterable[tuple[str, str]]:
    """A name as it stands, then as a name and a unit: `Tempo (BPM)`, `duration_ms`."""
    yield name, ""
    name = unicodedata.normalize("NFKC", name).casefold().strip()
    if bracketed := BRACKETED_UNIT.search(name):
        yield name[: bracketed.start()], bracketed[1].strip()
    stem, _, last = name.replace("_", " ").rpartition(" ")
    if last in SECONDS_PER_UNIT:
        yield stem, last
