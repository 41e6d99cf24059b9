"""Numbers as people and spreadsheets write them."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

from tonearm_shared.tables.cells import PART_CELLS, Cell, Cells, plain_value
from tonearm_shared.tables.columns import SECONDS_PER_UNIT, Column

MAX_CHARACTERS = 60
# The digits of a number under each decimal mark, with or without groups of thousands.
SPELLINGS = {
    mark: re.compile(
        rf"(?:[1-9]\d{{0,2}}(?:[{group} '\u2019]\d{{3}})+|\d+|(?=[{mark}]\d))"
        rf"(?:[{mark}]\d*)?(?:e[-+]?\d+)?"
    )
    for mark, group in ((".", ","), (",", "."))
}
PLAIN = re.compile(r"-?\d+(?:\.\d+)?")
PLAIN_COLUMN = re.compile(r"[-+.0-9eE]*")
PARTS = re.compile(r"([-+(]?) ?([\d.,][\d.,' \u2019]*?(?:e[-+]?\d+)?)([-)]?) ?([a-z]*|%)")
CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)")
FLAGS = {"true": 1.0, "yes": 1.0, "major": 1.0, "false": 0.0, "no": 0.0, "minor": 0.0}


def read_numbers(cells: Cells, column: Column, table_mark: str | None) -> list[float | None]:
    """One column's numbers, in its own unit.

    `1,234` is read by the decimal mark that the column's other cells show, else by the table's,
    else by which reading the column allows. If that leaves two readings, the table is refused.
    """
    values = cells.values[column.name]
    mark = decimal_mark([values]) or table_mark
    numbers: list[float | None] = []
    for start in range(0, len(values), PART_CELLS):
        part = values[start : start + PART_CELLS]
        numbers += _plain_numbers(cells, column, mark, part) or _each_number(
            cells, column, mark, enumerate(part, start)
        )
    return numbers


def _each_number(
    cells: Cells, column: Column, mark: str | None, indexed: Iterable[tuple[int, Cell]]
) -> list[float | None]:
    unit = cells.units.get(column.name, "")
    numbers: list[float | None] = []
    for index, value in indexed:
        text = None if value is None else plain_value(str(value))
        if text is None:
            numbers.append(None)
            continue
        sure = not isinstance(value, str) or (cells.point_is_decimal and mark != ",")
        if (sure or mark == ".") and not unit and PLAIN.fullmatch(text):
            readings = {".": float(text)}
        else:
            readings = _readings(text, column, unit)
            known = "." if sure and "," not in text else mark
            if known in readings:
                readings = {known: readings[known]}
        allowed = {number for number in readings.values() if _is_allowed(number, column)}
        if len(allowed) != 1:
            raise cells.fault(index, column, _complaint(readings.values(), allowed, column))
        number = allowed.pop()
        numbers.append(int(number) if column.kind == "integer" else number)
    return numbers


def _plain_numbers(cells: Cells, column: Column, mark: str | None, values: Sequence[Any]) -> list[float | None] | None:
    """Many cells at once, at a tenth of the cost, or None if any needs a closer look."""
    if (types := set(map(type, values))) - {int, float, type(None)}:
        values = values if types == {str} else ["" if value is None else str(value) for value in values]
        joined = "".join(values)
        if mark == "," and "." not in joined:
            values, joined = [value.replace(",", ".") for value in values], joined.replace(",", ".")
        elif "." in joined and not (mark == "." or (cells.point_is_decimal and mark is None)):
            return None
        if not PLAIN_COLUMN.fullmatch(joined):
            return None
    has_gaps = types != {str} or not all(values)
    try:
        filled = list(map(float, [value for value in values if value not in (None, "")] if has_gaps else values))
    except (ValueError, OverflowError):
        return None
    if (scale := _scale(cells.units.get(column.name, ""), column, is_in_cell=False) or 1) != 1:
        filled = [scale * number for number in filled]
    if filled and not all(_is_allowed(end, column) for end in (min(filled), max(filled))):
        return None
    if not math.isfinite(sum(filled)) or (column.kind == "integer" and not all(map(float.is_integer, filled))):
        return None
    numbers = map(int, filled) if column.kind == "integer" else iter(filled)
    return [None if value in (None, "") else next(numbers) for value in values] if has_gaps else list(numbers)


def decimal_mark(columns: Iterable[Sequence[Cell]]) -> str | None:
    """The decimal mark of the first number that has only one reading, such as 0,5 or 12.25."""
    for values in columns:
        for value in values:
            if isinstance(value, str) and ("." in value or "," in value):
                parts = _parts(plain_value(value) or "")
                marks = [m for m in SPELLINGS if parts and SPELLINGS[m].fullmatch(parts[2])]
                if len(marks) == 1:
                    return marks[0]
    return None


def _parts(text: str) -> re.Match[str] | None:
    """Sign, digits, closing sign and unit."""
    if len(text) > MAX_CHARACTERS:
        return None
    return PARTS.fullmatch(text.casefold().replace("\u2212", "-").replace("\u2013", "-"))


def _readings(text: str, column: Column, header_unit: str) -> dict[str, float]:
    """The value under each decimal mark with which the text makes sense."""
    if column.kind == "integer" and text.casefold() in FLAGS:
        return {".": FLAGS[text.casefold()]}
    if column.unit in SECONDS_PER_UNIT and (clock := CLOCK.fullmatch(text)):
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
        return {".": (3600 * hours + 60 * minutes + seconds) / SECONDS_PER_UNIT[column.unit]}
    if not (parts := _parts(text)):
        return {}
    before, digits, after, unit = parts.groups()
    sign = {"|": 1, "+|": 1, "-|": -1, "|-": -1, "(|)": -1}.get(f"{before}|{after}")
    scale = _scale(unit or header_unit, column, is_in_cell=bool(unit))
    if sign is None or scale is None:
        return {}
    return {
        mark: sign * scale * float(re.sub(rf"[^\de+{mark}-]", "", digits).replace(mark, "."))
        for mark, spelling in SPELLINGS.items()
        if spelling.fullmatch(digits)
    }


def _scale(unit: str, column: Column, *, is_in_cell: bool) -> float | None:
    if unit in SECONDS_PER_UNIT and column.unit in SECONDS_PER_UNIT:
        return SECONDS_PER_UNIT[unit] / SECONDS_PER_UNIT[column.unit]
    if unit == "%" and not column.unit:
        return 0.01
    # Brackets in a header may hold any remark, but a word in a cell must be the column's unit.
    return 1.0 if not is_in_cell or unit == column.unit.casefold() else None


def _is_allowed(number: float, column: Column) -> bool:
    return (
        math.isfinite(number)
        and (column.kind != "integer" or number.is_integer())
        and (column.minimum is None or number >= column.minimum)
        and (column.maximum is None or number <= column.maximum)
    )


def _complaint(readings: Iterable[float], allowed: set[float], column: Column) -> str:
    if allowed:
        low, high = sorted(allowed)
        return f"could be {low:.12g} or {high:.12g}. Write {low:.4f} or {high:.12g}."
    if not any(map(math.isfinite, readings)):
        return "is not a number. Write a number such as 12.5, or leave the cell empty."
    bounds = [("at least", column.minimum), ("at most", column.maximum)]
    limits = " and ".join(f"{word} {bound:.12g}" for word, bound in bounds if bound is not None)
    wanted = "a whole number" if column.kind == "integer" else "a number"
    return f"must be {wanted}{f' of {limits}' if limits else ''} {column.unit}".strip() + "."
