"""Bytes to a table of typed columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import webencodings

from tonearm_shared.tables.cells import Cells, InvalidTable, OtherColumns, clean_text, quote
from tonearm_shared.tables.columns import Column
from tonearm_shared.tables.csv_cells import csv_cells
from tonearm_shared.tables.dates import DateOrder, read_dates
from tonearm_shared.tables.header import HeaderMatcher
from tonearm_shared.tables.json_cells import json_cells
from tonearm_shared.tables.numeric import decimal_mark, read_numbers
from tonearm_shared.tables.workbook import is_workbook, sheets_as_csv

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
    """The names of the columns that were not asked for."""
    others: OtherColumns
    """Empty unless `keep_others` was set."""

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
    max_rows: int,
    *,
    is_json: bool = False,
    charset: str | None = None,
    date_order: DateOrder | None = None,
    keep_others: bool = False,
) -> Table:
    """Read CSV, an .xlsx workbook or JSON. Raises `InvalidTable` or `TooLarge`, naming the cause."""
    matcher = HeaderMatcher(columns)
    if is_json:
        cells = json_cells(_decode(data, charset), matcher, max_rows, keep_others)
    else:
        sheets = sheets_as_csv(data) if is_workbook(data) else [_decode(data, charset)]
        cells = csv_cells(sheets, matcher, max_rows, keep_others)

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
    return Table(typed, cells.row_numbers, frozenset(cells.values), tuple(cells.unread), cells.others)


def is_json_file(data: bytes, suffix: str) -> bool:
    """By its name. Only bytes and pipes, which have none, go by how they begin."""
    return suffix.lower() == ".json" if suffix else data.lstrip().startswith((b"{", b"["))


def _decode(data: bytes, charset: str | None) -> str:
    """A byte-order mark decides, then the named charset. Nothing is guessed."""
    label = charset or "utf-8"
    if not (encoding := webencodings.lookup(label) or webencodings.lookup(label.replace("-", ""))):
        raise InvalidTable(f"{quote(label)} names no encoding. Some are windows-1252, windows-1251 and shift_jis.")
    try:
        return str(webencodings.decode(data, encoding, errors="strict")[0])
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidTable(
            f"Line {line} is not {encoding.name.upper()} text. Name the file's encoding, as in --encoding windows-1252 "
            'or "Content-Type: text/csv; charset=windows-1252", or save it as "CSV UTF-8" or .xlsx. '
            "Unpack a compressed file."
        ) from error


def _read_texts(cells: Cells, column: Column) -> list[str | int | None]:
    values: Sequence[Any] = cells.values[column.name]
    # Programs that export a data frame write NaN for a missing text.
    texts = [value if type(value) is str else "" if value is None or value != value else str(value) for value in values]
    if max(map(len, texts), default=0) > column.max_length:
        index = next(index for index, text in enumerate(texts) if len(text) > column.max_length)
        raise cells.fault(index, column, f"is longer than {column.max_length} characters.")
    cleaned: list[str | int | None] = [(text and clean_text(text)) or None for text in texts]
    if column.kind == "id":
        return [value if type(value) is int else text for value, text in zip(values, cleaned, strict=True)]
    return cleaned
