"""The one reader and writer of tables. The HTTP side is in `tonearm_shared.tables.http`."""

from tonearm_shared.tables.cells import InvalidTable
from tonearm_shared.tables.columns import Column
from tonearm_shared.tables.dates import DateOrder, parse_date
from tonearm_shared.tables.reading import Table, read_table
from tonearm_shared.tables.writing import csv_line, csv_lines

__all__ = ["Column", "DateOrder", "InvalidTable", "Table", "csv_line", "csv_lines", "parse_date", "read_table"]
