"""Find the table in CSV text as spreadsheets save it."""

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from tonearm_shared.tables.cells import (
    MAX_COLUMNS,
    Cells,
    InvalidTable,
    Limits,
    locate,
    quote,
    require_columns,
    too_many_rows,
)
from tonearm_shared.tables.columns import HeaderMatcher, Match
from tonearm_shared.tables.writing import unguard

SEPARATORS = ",;\t|"
HEADER_SEARCH_ROWS = 30
HEADER_SEARCH_CHARACTERS = 100_000
SPREADSHEET_ROWS = 1_048_576
TOTAL_LABEL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
TOTAL_TOLERANCE = 1e-3
MAX_UNIT_CHARACTERS = 14
CODE_FENCE = "```"


def csv_cells(text: str, matcher: HeaderMatcher, limits: Limits) -> Cells:
    """The wanted columns, without the titles, units, blank rows and totals around the data."""
    separator, header_number = _find_header(text[:HEADER_SEARCH_CHARACTERS], matcher)
    records = _records(text, separator)
    header = next((row for number, row in records if number == header_number), [])
    if not any(name.strip() for name in header):
        raise InvalidTable("The table is empty. Its first row should name the columns.")
    found = locate(matcher, header)
    require_columns(matcher, list(found), header)

    rows = _data_rows(records, header, separator, limits)
    units = {name: match.unit for name, match in found.items()}
    if rows and (named := _units(rows[0][1], matcher, found)):
        units |= named
        del rows[0]
    if rows and _is_total(rows[-1][1], [row for _, row in rows[:-1]]):
        del rows[-1]
    if len(rows) > limits.max_rows:
        raise too_many_rows(limits)

    taken = {match.position for match in found.values()}
    return Cells(
        row_numbers=[number for number, _ in rows],
        values={name: [unguard(_cell(row, match.position)) for _, row in rows] for name, match in found.items()},
        units=units,
        unread=[name.strip() for at, name in enumerate(header) if at not in taken and name.strip()],
        point_is_decimal=separator == ",",
    )


def _cell(row: Sequence[str], position: int) -> str:
    return row[position].strip() if position < len(row) else ""


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    # Strict, or a quote that is never closed would silently swallow the rows after it.
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, row in enumerate(reader, 1):
            yield number, row
    except csv.Error as error:
        raise InvalidTable(
            f"Row {number + 1} is not valid CSV ({error}). A cell that holds a quotation mark "
            'must be quoted as a whole, with its own marks doubled: "The ""Best"" Song".'
        ) from error


def _find_header(start: str, matcher: HeaderMatcher) -> tuple[str, int]:
    """The separator and the row that show the most wanted columns; the first among equals."""
    best, choice = (False, -1, False), (SEPARATORS[0], 1)
    for separator in SEPARATORS:
        # Quotes make no sense under a wrong separator; a real fault is met again when reading.
        with suppress(InvalidTable):
            for number, row in islice(_records(start, separator), HEADER_SEARCH_ROWS):
                found = matcher.match(row[:MAX_COLUMNS])
                fit = (not matcher.missing(found), len(found), sum(map(bool, row)) > 1)
                if any(map(str.strip, row)) and fit > best:
                    best, choice = fit, (separator, number)
    return choice


def _data_rows(
    records: Iterator[tuple[int, list[str]]], header: list[str], separator: str, limits: Limits
) -> list[tuple[int, list[str]]]:
    rows: list[tuple[int, list[str]]] = []
    for number, row in records:
        # Two more for a row of units and one of totals; a whole sheet of blank rows is allowed.
        if len(rows) > limits.max_rows + 2 or number > limits.max_rows + SPREADSHEET_ROWS:
            raise too_many_rows(limits)
        if not "".join(row).strip() or row in (header, [CODE_FENCE]):
            continue
        if surplus := "".join(row[len(header) :]).strip():
            raise InvalidTable(
                f"Row {number} has more cells than the header: {quote(surplus)} is left over. "
                f"Put quotation marks around any cell that holds {separator!r}."
            )
        rows.append((number, row[: len(header)]))
    return rows


def _units(row: list[str], matcher: HeaderMatcher, found: dict[str, Match]) -> dict[str, str]:
    """The units in a row that has short words under the numbers and nothing under the texts."""
    units = {}
    for column in matcher.columns:
        cell = _cell(row, found[column.name].position) if column.name in found else ""
        if column.kind in ("text", "id"):
            if cell not in ("", "-"):
                return {}
        elif any(map(str.isdigit, cell)) or len(cell) > MAX_UNIT_CHARACTERS:
            return {}
        elif cell:
            units[column.name] = cell.strip("()[]-").casefold() or found[column.name].unit
    if not units and set("".join(row)) <= set("- "):
        return {name: match.unit for name, match in found.items()}
    return units


def _is_total(last: list[str], above: list[list[str]]) -> bool:
    """A song may be called "Total", so the row must also hold only numbers, one of them a sum."""
    filled = {position: cell.strip() for position, cell in enumerate(last) if cell.strip()}
    if not TOTAL_LABEL.fullmatch(filled.pop(min(filled))):
        return False
    totals = {position: _amount(cell) for position, cell in filled.items()}
    if any(map(math.isnan, totals.values())):
        return False
    for position, total in totals.items():
        amounts = (_amount(_cell(row, position)) for row in above)
        column_sum = sum(amount for amount in amounts if not math.isnan(amount))
        if math.isclose(total, column_sum, rel_tol=TOTAL_TOLERANCE):
            return True
    return False


def _amount(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan
