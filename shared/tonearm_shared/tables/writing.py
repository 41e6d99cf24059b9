"""CSV that a spreadsheet opens without running any of it."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

# Text that already has apostrophes before a formula gets one more, so reading can always drop one.
FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-=+@\uff1d\uff0b\uff0d\uff20])")
NEGATIVE_NUMBER = re.compile(r"-[0-9][0-9.,]*(?:[eE][-+]?[0-9]+)?")
OTHER_COLUMNS = "other_columns"


class Verbatim(str):
    """A number as the user wrote it, which an apostrophe would turn into text."""


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{text}" if FORMULA.match(text) else text


def unguard(text: str) -> str:
    """Undo `guard`."""
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def csv_line(values: Iterable[Any]) -> str:
    """One row with its line end. None and NaN are empty cells, and flags are `true` or `false`."""
    return next(csv_rows([values]))


def csv_lines(names: Sequence[str], rows: Iterable[Mapping[str, Any]], *, header: bool = True) -> Iterator[str]:
    """The header, then a line for each row, as they come."""
    if header:
        yield csv_line(names)
    yield from csv_rows(map(row.get, names) for row in rows)


def flatten(row: dict[str, Any]) -> dict[str, Any]:
    """A row of an answer, with the user's other columns beside its own."""
    row |= (others := row.pop(OTHER_COLUMNS, None) or {})
    for name, cell in others.items():
        if type(cell) is str and "-" in cell and NEGATIVE_NUMBER.fullmatch(cell):
            row[name] = Verbatim(cell)
    return row


def csv_rows(rows: Iterable[Iterable[Any]]) -> Iterator[str]:
    """`csv_line` of each row."""
    # A writer returns whatever its file's `write` does.
    writer = csv.writer(SimpleNamespace(write=str))
    for values in rows:
        # No formula begins with a letter or digit, so most cells need no closer look.
        yield writer.writerow([v if v is None or (type(v) is str and v[:1].isalnum()) else _cell(v) for v in values])


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return str(value) if math.isfinite(value) else ""
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(value) if isinstance(value, int | Verbatim) else guard(str(value))
