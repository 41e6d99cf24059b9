"""A table's cells before they are given types, and the refusals that point at one."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

from tonearm_shared.problems import InvalidInput, TooLarge
from tonearm_shared.tables.columns import Column
from tonearm_shared.tables.header import HeaderMatcher, Match

MAX_COLUMNS = 1000
PART_CELLS = 2 * MAX_COLUMNS  # so few stay in the CPU's cache from one pass to the next
QUOTED_CHARACTERS = 60
NO_VALUE = frozenset(
    {"", "-", "--", "\u2013", "\u2014", "?", "na", "n/a", "#n/a", "nan", "null", "none", "unknown", "tba", "tbc", "tbd"}
)
# PostgreSQL stores no NUL and UTF-8 no lone surrogate; colour codes come from terminal output.
UNPRINTABLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufeff]")

Cell = str | int | float | None


class InvalidTable(InvalidInput):
    """The table cannot be read; `detail` names the row, the value and the fix."""

    code = "invalid_table"


@dataclass
class OtherColumns:
    """The user's own columns, to be given back beside an answer."""

    names: list[str] = field(default_factory=list)
    rows: list[bytes] = field(default_factory=list)
    """Each a JSON list, which takes a tenth of the memory of its cells. It may be shorter than `names`."""


@dataclass
class Cells:
    """The cells of the wanted columns. Those of a CSV file are all strings."""

    row_numbers: list[int] = field(default_factory=list)
    """As the user counts: a spreadsheet's row, or the place in a JSON list, from 1."""
    values: dict[str, Sequence[Cell]] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)
    others: OtherColumns = field(default_factory=OtherColumns)
    point_is_decimal: bool = True
    """False for the separators of regions where 1.234 may be over a thousand."""

    def fault(self, index: int, column: Column, complaint: str) -> InvalidTable:
        """A refusal that names the row, the column and the value."""
        value = quote(str(self.values[column.name][index]))
        return InvalidTable(f"Row {self.row_numbers[index]}, {column.name}: {value} {complaint}")


def quote(text: str) -> str:
    """The start of a user's text, safe to put in a message."""
    text = "".join(c if c.isprintable() else " " for c in UNPRINTABLE.sub("", text[: 2 * QUOTED_CHARACTERS])).strip()
    return f'"{text[:QUOTED_CHARACTERS]}…"' if len(text) > QUOTED_CHARACTERS else f'"{text}"'


def clean_text(text: str) -> str:
    """Text without the differences that nobody sees."""
    if not text.isprintable():
        text = UNPRINTABLE.sub("", text).replace("\u00a0", " ").replace("\u202f", " ")
    return unicodedata.normalize("NFC", text).strip()


def plain_value(text: str) -> str | None:
    """A number's or date's text with ordinary digits and spaces, or None if it says "no value"."""
    text = text.strip() if text.isascii() else unicodedata.normalize("NFKC", text).strip()
    return None if text.casefold() in NO_VALUE else text


def locate(matcher: HeaderMatcher, header: Sequence[str]) -> dict[str, Match]:
    """The one place of each column in a header."""
    if len(header) > MAX_COLUMNS:
        raise TooLarge(f"The table has more than {MAX_COLUMNS} columns.")
    found = matcher.match(header)
    for name, matches in found.items():
        if len(matches) > 1:
            doubles = " and ".join(quote(header[match.position]) for match in matches[:2])
            raise InvalidTable(f"The columns {doubles} both stand for {name}. Remove one of them.")
    return {name: matches[0] for name, matches in found.items()}


def require_columns(matcher: HeaderMatcher, found: Sequence[str], header: Sequence[str]) -> None:
    """Refuse a table that lacks a needed column, or has none that is wanted."""
    seen = ", ".join(quote(name) for name in header[:20] if name.strip()) or "none"
    hint = " Send JSON as Content-Type: application/json." if seen.startswith(('"{', '"[')) else ""
    if missing := matcher.missing(found):
        raise InvalidTable(f"The table has no column named {' or '.join(missing)}. Its columns are: {seen}.{hint}")
    if not found:
        wanted = ", ".join(column.name for column in matcher.columns if not column.only_with)
        raise InvalidTable(f"The table has none of the columns {wanted}. Its columns are: {seen}.{hint}")


def other_positions(matcher: HeaderMatcher, found: Mapping[str, Match], header: Sequence[str]) -> list[int]:
    """Where the columns are that the answer does not repeat."""
    echoed = {found[column.name].position for column in matcher.columns if column.echoed and column.name in found}
    return [position for position in range(len(header)) if position not in echoed]


def picker(keys: Sequence[Any]) -> Callable[[Any], Sequence[Any]]:
    """`itemgetter`, which by itself gives no tuple for fewer than two keys."""
    return itemgetter(*keys) if len(keys) > 1 else lambda row: [row[key] for key in keys]


def too_many_rows(max_rows: int) -> TooLarge:
    """The refusal for a table past the limit on rows."""
    return TooLarge(f"The table has more than {max_rows} rows. Send it in parts.")
