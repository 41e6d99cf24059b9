"""Find the table in CSV text as spreadsheets save it."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from operator import itemgetter
from typing import NamedTuple

from pydantic_core import to_json

from tonearm_shared.tables.cells import (
    MAX_COLUMNS,
    PART_CELLS,
    Cells,
    InvalidTable,
    locate,
    other_positions,
    picker,
    quote,
    require_columns,
    too_many_rows,
)
from tonearm_shared.tables.extra_rows import is_total, units_in
from tonearm_shared.tables.header import HeaderMatcher
from tonearm_shared.tables.writing import unguard
from tonearm_shared.workers import checkpoint

SEPARATORS = ",;\t|"
HEADER_SEARCH_ROWS = 30
HEADER_SEARCH_CHARACTERS = 100_000
CHUNK_CHARACTERS = 1_000_000
SPREADSHEET_ROWS = 1_048_576
CODE_FENCE = "```"


Record = tuple[int, list[str]]


class HeaderPlace(NamedTuple):
    """Where a text may have its header, and how well that row fits the wanted columns."""

    fit: tuple[bool, int, bool]
    separator: str
    number: int
    text: str


def csv_cells(sheets: Iterable[str], matcher: HeaderMatcher, max_rows: int, keep_others: bool) -> Cells:
    """The wanted columns of the sheet that fits best, without the titles, units, blank rows and totals around them."""
    place = max((place for text in sheets for place in _header_places(text, matcher)), key=itemgetter(0), default=None)
    if place is None:
        raise InvalidTable("The table is empty. Its first row should name the columns.")
    records = _records(place.text, place.separator)
    header = next(row for number, row in records if number == place.number)
    found = locate(matcher, header)
    require_columns(matcher, list(found), header)

    cells = Cells(units={name: match.unit for name, match in found.items()}, point_is_decimal=place.separator == ",")
    rows = _data_rows(records, header, place.separator, max_rows)
    if first := next(rows, None):
        cells.units |= (named := units_in(first[1], matcher, found))
        rows = rows if named else chain([first], rows)
    positions = [match.position for match in found.values()]
    cells.unread = [name.strip() for at, name in enumerate(header) if at not in positions and name.strip()]
    width = max(at for at, name in enumerate(header, 1) if name.strip())
    kept = other_positions(matcher, found, header[:width]) if keep_others else []
    cells.others.names = [header[at].strip() for at in kept]

    columns: list[list[str]] = [[] for _ in found]
    pick_kept, last = picker(kept), header
    while part := list(islice(rows, PART_CELLS // len(header))):
        numbers, part_rows = zip(*part, strict=True)
        cells.row_numbers += numbers
        if len(cells.row_numbers) > max_rows + 1:  # one more may be a row of totals
            raise too_many_rows(max_rows)
        for column, at in zip(columns, positions, strict=True):
            column += _unguarded([row[at].strip() for row in part_rows])
        if keep_others:
            cells.others.rows += [to_json(_unguarded(pick_kept(row))) for row in part_rows]
        last = part_rows[-1]
    if cells.row_numbers:
        above = range(cells.row_numbers[0], cells.row_numbers[-1])
        if is_total(last, (row for number, row in _records(place.text, place.separator) if number in above)):
            del cells.row_numbers[-1], cells.others.rows[-1:]
            columns = [column[:-1] for column in columns]
    if len(cells.row_numbers) > max_rows:
        raise too_many_rows(max_rows)
    cells.values = dict(zip(found, columns, strict=True))
    return cells


def _unguarded(cells: Sequence[str]) -> Sequence[str]:
    return list(map(unguard, cells)) if "\n'" in "\n".join(("", *cells)) else cells


def _lines(text: str) -> Iterator[str]:
    """In chunks, because a `StringIO` takes four bytes for each character."""
    start = 0
    while start < len(text):
        checkpoint()
        end = text.find("\n", start + CHUNK_CHARACTERS) + 1 or len(text)
        yield from io.StringIO(text[start:end], newline="")
        start = end


def _records(text: str, separator: str) -> Iterator[Record]:
    # Strict, or a quote that is never closed would silently swallow the rows after it.
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, row in enumerate(reader, 1):
            yield number, row
    except csv.Error as error:
        raise InvalidTable(
            f"Row {number + 1} is not valid CSV ({error}). A cell that holds a quotation mark "
            'must be quoted as a whole, with its own marks doubled: "The ""Best"" Song".'
        ) from error


def _header_places(text: str, matcher: HeaderMatcher) -> Iterator[HeaderPlace]:
    for separator in SEPARATORS:
        # Quotes make no sense under a wrong separator; a real fault is met again when reading.
        with suppress(InvalidTable):
            for number, row in islice(_records(text[:HEADER_SEARCH_CHARACTERS], separator), HEADER_SEARCH_ROWS):
                if any(map(str.strip, row)):
                    found = matcher.match(row[:MAX_COLUMNS])
                    fit = (not matcher.missing(found), len(found), sum(map(bool, row)) > 1)
                    yield HeaderPlace(fit, separator, number, text)


def _data_rows(records: Iterator[Record], header: list[str], separator: str, max_rows: int) -> Iterator[Record]:
    """The rows that hold something, each as wide as the header."""
    width = len(header)
    for number, row in records:
        if number > max_rows + SPREADSHEET_ROWS:  # a whole sheet of blank rows is allowed
            raise too_many_rows(max_rows)
        if not any(map(str.strip, row)) or row == header or row == [CODE_FENCE]:
            continue
        if len(row) < width:
            row += [""] * (width - len(row))
        elif len(row) > width:
            if surplus := "".join(row[width:]).strip():
                raise InvalidTable(
                    f"Row {number} has more cells than the header: {quote(surplus)} is left over. "
                    f"Put quotation marks around any cell that holds {separator!r}."
                )
            del row[width:]
        yield number, row
