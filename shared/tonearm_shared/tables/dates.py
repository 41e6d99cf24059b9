"""Dates as people and spreadsheets write them. Day and month are never guessed."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from tonearm_shared.tables.cells import Cells, plain_value
from tonearm_shared.tables.columns import Column

DateOrder = Literal["dmy", "mdy"]

MAX_CHARACTERS = 60
MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
SERIAL_ORIGIN = datetime(1899, 12, 30)
UNIX_ORIGIN = datetime(1970, 1, 1)
SECONDS_PER_DAY = 86_400
PLAIN_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?")
ZERO_DATE = re.compile(r"0000(?:-00-00(?: 00:00:00)?)?")  # how Spotify and MySQL say "unknown"
DATE_AND_TIME = re.compile(
    r"(?P<date>.+?)(?:(?:,? |t)(?P<hour>\d\d?):(?P<rest>\d\d(?::\d\d)?)(?:[.,]\d+)?"
    r" ?(?P<half>[ap]m)? ?(?P<zone>z|utc|gmt|[-+]\d\d(?::?\d\d)?)?)?"
)
YEAR_FIRST = re.compile(r"(\d{4})(?:[.,]0+|[-/.](\d\d?)(?:[-/.](\d\d?))?)?|(\d{4})(\d\d)(\d\d)")
YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})")
MONTH_NAME = re.compile(
    r"(?:(\d\d?)(?:st|nd|rd|th|\.)?[- ])?([a-z]{3,9})\.?,?[- ]"
    r"(?:(\d\d?)(?:st|nd|rd|th)?,?[- ])?(\d{4})"
)
COUNT = re.compile(r"(\d{5}|\d{9,10}|\d{12,13})(?:[.,]\d+)?")


def read_dates(cells: Cells, column: Column, order: DateOrder | None) -> list[datetime | None]:
    """One column's dates. A time with an offset becomes UTC; one without stays as written.

    `01/02/2024` is read in the given order, or in the only one that the column's other dates allow.
    """
    values: Sequence[Any] = cells.values[column.name]
    if set(map(type, values)) <= {str, type(None)} and all(map(PLAIN_ISO.fullmatch, filter(None, values))):
        with suppress(ValueError):  # most columns, at a tenth of the cost
            return [datetime.fromisoformat(value) if value else None for value in values]
    texts = [None if value is None else plain_value(str(value)) for value in values]
    texts = [None if text is None or ZERO_DATE.fullmatch(text) else text for text in texts]
    order = order or _evident_order(texts)
    dates: dict[str | None, datetime | None] = {None: None}
    for index, text in enumerate(texts):
        if text is None or text in dates:
            continue
        readings = {parse_date(text, order or "dmy")}
        if is_unordered := order is None and YEAR_LAST.match(text):
            readings.add(parse_date(text, "mdy"))
        readings.discard(None)
        if not readings:
            complaint = "is not a date. Write it as 2024-01-31, with a time after it if you like."
            raise cells.fault(index, column, complaint)
        if len(readings) > 1 or (is_unordered and _shown_order(text)):
            complaint = (
                "is ambiguous: the column does not show whether the day or the month comes first. "
                "Write dates as 2024-01-31, or set date_order to dmy or mdy."
            )
            raise cells.fault(index, column, complaint)
        dates[text] = readings.pop()
    return [dates[text] for text in texts]


def parse_date(text: str, order: DateOrder) -> datetime | None:
    """One date, or None if the text is none. A year or month alone stands for its first day."""
    if PLAIN_ISO.fullmatch(text):  # most dates, at a tenth of the cost
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    text = text.casefold()
    if len(text) > MAX_CHARACTERS or not (parts := DATE_AND_TIME.fullmatch(text)):
        return None
    if count := COUNT.fullmatch(text):
        return _from_count(float(text.replace(",", ".")), len(count[1]))
    if not (day := _calendar_day(parts["date"], order)):
        return None
    hour = int(parts["hour"] or 0)
    if parts["half"] and hour <= 12:
        hour = hour % 12 + (12 if parts["half"] == "pm" else 0)
    zone = parts["zone"] if parts["zone"] and parts["zone"][0] in "+-" else "Z"
    try:
        stamp = f"{day[0]:04}-{day[1]:02}-{day[2]:02}T{hour:02}:{parts['rest'] or '00'}{zone}"
        return datetime.fromisoformat(stamp).astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError):
        return None


def _from_count(count: float, digits: int) -> datetime:
    """Five digits count a spreadsheet's days; more count Unix seconds, or milliseconds."""
    if digits == 5:
        return SERIAL_ORIGIN + timedelta(seconds=round(count * SECONDS_PER_DAY))
    return UNIX_ORIGIN + timedelta(seconds=round(count if digits <= 10 else count / 1000))


def _calendar_day(text: str, order: DateOrder) -> tuple[int, int, int] | None:
    if match := YEAR_FIRST.fullmatch(text):
        year, month, day = (*(int(part) for part in match.groups() if part), 1, 1)[:3]
        return year, month, day
    if match := YEAR_LAST.fullmatch(text):
        first, second, year = map(int, match.groups())
        return (year, second, first) if order == "dmy" else (year, first, second)
    if (match := MONTH_NAME.fullmatch(text)) and not (match[1] and match[3]):
        for month, name in enumerate(MONTHS, 1):
            if name.startswith(match[2]):
                return int(match[4]), month, int(match[1] or match[3] or 1)
    return None


def _shown_order(text: str) -> DateOrder | None:
    """The order of a date such as 31/01/2024, which can be read in only one."""
    if match := YEAR_LAST.match(text):
        if int(match[1]) > len(MONTHS):
            return "dmy"
        if int(match[2]) > len(MONTHS):
            return "mdy"
    return None


def _evident_order(texts: list[str | None]) -> DateOrder | None:
    shown = {order for text in set(texts) if text and (order := _shown_order(text))}
    return shown.pop() if len(shown) == 1 else None
