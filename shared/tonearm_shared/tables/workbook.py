"""An .xlsx workbook's sheets as CSV text.

Calamine holds a sheet as one rectangle, and aborts the process if that does not fit: a small file with one stray cell
can ask for 3 GB. So it runs in a process of its own, with bounded memory.
"""

import subprocess
import sys
from pathlib import Path

from tonearm_shared.problems import TooLarge
from tonearm_shared.tables.cells import InvalidTable

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
CONVERTER = Path(__file__).with_name("workbook_process.py")
# A ZIP archive, and the older container of .xls files and of workbooks with a password.
SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
UNREADABLE = 2  # the converter's exit status


def is_workbook(data: bytes) -> bool:
    return data.startswith(SIGNATURES)


def sheets_as_csv(data: bytes) -> list[str]:
    """The visible sheets, with the rows where the spreadsheet shows them."""
    done = subprocess.run([sys.executable, "-P", CONVERTER], input=data, capture_output=True, check=False)
    if done.returncode == UNREADABLE:
        raise InvalidTable("The file is no workbook that can be read. Save it as .xlsx, without a password.")
    if done.returncode:
        raise TooLarge("The workbook is too large. Clear any stray cells far from the table, or save it as CSV.")
    return done.stdout.decode().split("\0")
