"""How the names in a header are matched to the columns that are wanted."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tonearm_shared.tables.columns import SECONDS_PER_UNIT, Column

BRACKETED_UNIT = re.compile(r"[(\[]([^()\[\]]*)[)\]]\s*$")
MAX_NAME_CHARACTERS = 200
# A line for each language, English first, and one for the Dutch of older exports.
# The names are those of Exportify by Howard Wilson (MIT licence).
EXPORTIFY_HEADERS = Path(__file__).with_name("exportify.csv")


@dataclass(frozen=True)
class Match:
    """Where a header has a column, and the unit that it names."""

    position: int
    unit: str
    preference: tuple[int, ...]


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
        names = [name if len(name) <= MAX_NAME_CHARACTERS else "" for name in header]
        keys = list(map(name_key, names))
        # The whole header has one language, so that `Volume` is no loudness in an English table.
        to_english = max(_exportify_languages(), key=lambda language: len(language.keys() & keys))
        found: dict[str, list[Match]] = {}
        for position, (name, key) in enumerate(zip(names, keys, strict=True)):
            for is_translated, spelling in enumerate((name, to_english.get(key, ""))):
                column, preference, unit = self._look_up(spelling)
                if column and (not column.only_with or name_key(column.only_with) in keys):
                    found.setdefault(column.name, []).append(Match(position, unit, (is_translated, preference)))
                    break
        best = {name: min(each.preference for each in found[name]) for name in found}
        return {name: [m for m in found[name] if m.preference == best[name]] for name in found}

    def missing(self, found: Iterable[str]) -> list[str]:
        """The columns that a table must have and that are not among those found."""
        present = set(found)
        return [c.name for c in self.columns if c.required and c.name not in present]

    def _look_up(self, name: str) -> tuple[Column | None, int, str]:
        for stem, unit in _readings(name) if name else ():
            if entry := self._by_key.get(name_key(stem)):
                return *entry, unit
        return None, 0, ""


@cache
def _exportify_languages() -> list[dict[str, str]]:
    """For each language that Exportify writes, the English name under the key of each of its own."""
    headers = [line.split(",") for line in EXPORTIFY_HEADERS.read_text("utf-8").splitlines()]
    return [dict(zip(map(name_key, header), headers[0], strict=True)) for header in headers]


def _readings(name: str) -> Iterable[tuple[str, str]]:
    """A name as it stands, then as a name and a unit: `Tempo (BPM)`, `duration_ms`."""
    yield name, ""
    name = unicodedata.normalize("NFKC", name).casefold().strip()
    if bracketed := BRACKETED_UNIT.search(name):
        yield name[: bracketed.start()], bracketed[1].strip()
    stem, _, last = name.replace("_", " ").rpartition(" ")
    if last in SECONDS_PER_UNIT:
        yield stem, last
