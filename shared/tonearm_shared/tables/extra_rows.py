"""Rows that a spreadsheet has around its data: units under the header, and totals at the end."""

import math
import re
from collections.abc import Iterable

from tonearm_shared.tables.header import HeaderMatcher, Match

TOTAL_LABEL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
TOTAL_TOLERANCE = 1e-3
MAX_UNIT_CHARACTERS = 14


def units_in(row: list[str], matcher: HeaderMatcher, found: dict[str, Match]) -> dict[str, str]:
    """The units in a row that has short words under the numbers and nothing under the texts."""
    units = {}
    for column in matcher.columns:
        cell = row[found[column.name].position].strip() if column.name in found else ""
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


def is_total(last: list[str], above: Iterable[list[str]]) -> bool:
    """A song may be called "Total", so the row must also hold only numbers, one of them a sum."""
    filled = {position: cell.strip() for position, cell in enumerate(last) if cell.strip()}
    if not TOTAL_LABEL.fullmatch(filled.pop(min(filled))):
        return False
    totals = {position: _amount(cell) for position, cell in filled.items()}
    if any(map(math.isnan, totals.values())):
        return False
    sums = dict.fromkeys(totals, 0.0)
    for row in above:
        for position in sums:
            if position < len(row) and not math.isnan(amount := _amount(row[position])):
                sums[position] += amount
    return any(math.isclose(totals[position], sums[position], rel_tol=TOTAL_TOLERANCE) for position in totals)


def _amount(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan
