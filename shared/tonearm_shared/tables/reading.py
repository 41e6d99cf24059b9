"""Bytes to a table of typed columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tonearm_shared.tables.cells import Cells, InvalidTable, Limits, clean_text
from tonearm_shared.tables.columns import Column, HeaderMatcher
from tonearm_shared.tables.csv_cells import csv_cells
from tonearm_shared.tables.dates import DateOrder, read_dates
from tonearm_shared.tables.json_cells import json_cells
from tonearm_shared.tables.numeric import decimal_mark, read_numbers

NUMERIC_KINDS = ("number", "integer")


@dataclass(frozen=True)
class Table:
    """Every column that was asked for, with None where there is no value."""

    columns: dict[str, list[Any]]
    row_numbers: list[int]
    """Each row's number as the user counts it, for messages."""
    present: frozenset[str]
    """The columns that the input really had."""
    unread: tuple[str, ...]
    """The input's other columns."""

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __getitem__(self, name: str) -> list[Any]:
        return self.columns[name]

    def rows(self) -> list[dict[str, Any]]:
        """The same values, as one dictionary a row."""
        rows = zip(*self.columns.values(), strict=True)
        return [dict(zip(self.columns, row, strict=True)) for row in rows]


def read_table(
    data: bytes,
    columns: Sequence[Column],
    limits: Limits,
    *,
    is_json: bool = False,
    key: str = "tracks",
    date_order: DateOrder | None = None,
) -> Table:
    """Read UTF-8 CSV or JSON. Raises `InvalidTable` or `TooLarge`, naming the cause."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidTable(
            f'Line {line} is not UTF-8 text. In a spreadsheet, save the table as "CSV UTF-8"; unpack a compressed file.'
        ) from error
    matcher = HeaderMatcher(columns)
    cells = json_cells(text, matcher, limits, key) if is_json else csv_cells(text, matcher, limits)

    present = [column for column in columns if column.name in cells.values]
    mark = decimal_mark(cells.values[c.name] for c in present if c.kind in NUMERIC_KINDS)
    typed: dict[str, list[Any]] = {c.name: [None] * len(cells.row_numbers) for c in columns}
    for column in present:
        if column.kind in NUMERIC_KINDS:
            typed[column.name] = read_numbers(cells, column, mark)
        elif column.kind == "date":
            typed[column.name] = read_dates(cells, column, date_order)
        else:
            typed[column.name] = _read_texts(cells, column)
        if column.filled and None in typed[column.name]:
            number = cells.row_numbers[typed[column.name].index(None)]
            raise InvalidTable(f"Row {number} has no {column.name}. Fill it in or remove the row.")
    return Table(typed, cells.row_numbers, frozenset(cells.values), tuple(cells.unread))


def _read_texts(cells: Cells, column: Column) -> list[str | int | None]:
    texts: list[str | int | None] = []
    for index, value in enumerate(cells.values[column.name]):
        # Programs that export a data frame write NaN for a missing text.
        text = "" if value is None or value != value else str(value)
        if len(text) > column.max_length:
            raise cells.fault(index, column, f"is longer than {column.max_length} characters.")
        is_number_id = column.kind == "id" and isinstance(value, int)
        texts.append(int(text) if is_number_id else clean_text(text) or None)
    return texts
