"""Run by `workbook`: a workbook comes in on standard input, and each sheet goes out as CSV, followed by a NUL.

It imports nothing of Tonearm's, so that it starts in a few milliseconds.
"""

import csv
import io
import resource
import sys
from contextlib import suppress
from datetime import timedelta

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

LIMITS = {resource.RLIMIT_AS: 1 << 30, resource.RLIMIT_CPU: 120, resource.RLIMIT_CORE: 0}  # bytes, seconds, bytes
MAX_CHARACTERS = 128_000_000
MAX_EXACT_WHOLE = 2**53
TOO_LARGE, UNREADABLE = 1, 2  # exit statuses


def as_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell.replace("\0", "")
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < MAX_EXACT_WHOLE:
        return str(int(cell))  # a workbook has only floats, also for an id or a song called 1999
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes:.0f}:{seconds:06.3f}"
    if isinstance(cell, bool):
        return str(cell).lower()
    return cell.value if isinstance(cell, CellError) else str(cell)


def convert(workbook: CalamineWorkbook, out: io.TextIOWrapper) -> None:
    writer, written = csv.writer(out), 0
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
            continue
        sheet = workbook.get_sheet_by_name(about.name)
        for row in sheet.iter_rows(preserve_errors=True) if sheet.height else ():
            written += writer.writerow(map(as_text, row))
            if written > MAX_CHARACTERS:
                raise MemoryError
        out.write("\0")


def main() -> None:
    for kind, limit in LIMITS.items():
        with suppress(ValueError):  # the limit is already lower, or macOS does not have it
            resource.setrlimit(kind, (limit, limit))
    with io.TextIOWrapper(sys.stdout.buffer, "utf-8", newline="") as out:
        try:
            convert(CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read())), out)
        except CalamineError as error:
            sys.exit(TOO_LARGE if "limit exceeded" in str(error) else UNREADABLE)


if __name__ == "__main__":
    main()
