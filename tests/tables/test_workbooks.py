import io
import json
from datetime import date, datetime, timedelta

import pytest
import xlsxwriter

from tonearm_shared.problems import TooLarge
from tonearm_shared.tables import Column, InvalidTable, read_table

COLUMNS = (
    Column("title", required=True, echoed=True),
    Column("released", "date"),
    Column("duration", "number", unit="s"),
)
HEADER = ["Title", "Released", "Duration", "Code"]
FORMATS = {date: "dd/mm/yyyy", datetime: "dd/mm/yyyy hh:mm", timedelta: "[mm]:ss"}


def workbook(**sheets):
    """Each sheet is a dictionary of rows by their first cell, and one named `old` is hidden."""
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        formats = {kind: book.add_format({"num_format": text}) for kind, text in FORMATS.items()}
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for (row, first), cells in rows.items():
                for column, cell in enumerate(cells, first):
                    sheet.write(row, column, cell, formats.get(type(cell)))
            if name == "old":
                sheet.hide()
    return file.getvalue()


def test_the_visible_sheet_with_the_table_is_read_with_its_types():
    rows = {
        (2, 1): HEADER,
        (3, 1): [1999, date(2018, 2, 1), 1.234, 1073748245],
        (4, 1): ['Mùa, "Thu"', datetime(2018, 2, 1, 22, 7), timedelta(seconds=225), "007"],
    }
    data = workbook(cover={(0, 0): ["Spring"]}, empty={}, old={(0, 0): HEADER, (1, 0): ["Old"]}, plan=rows)
    table = read_table(data, COLUMNS, 10, keep_others=True)
    assert table.rows() == [
        {"title": "1999", "released": datetime(2018, 2, 1), "duration": 1.234},
        {"title": 'Mùa, "Thu"', "released": datetime(2018, 2, 1, 22, 7), "duration": 225},
    ]
    assert table.row_numbers == [4, 5] and table.others.names == HEADER[1:]
    assert [json.loads(row)[-1] for row in table.others.rows] == ["1073748245", "007"]


def test_a_cell_in_the_far_corner_is_refused_and_does_no_harm():
    with pytest.raises(TooLarge, match="stray cells"):
        read_table(workbook(plan={(0, 0): HEADER, (1_048_575, 16_383): ["x"]}), COLUMNS, 10)


def test_a_damaged_workbook_is_refused():
    with pytest.raises(InvalidTable, match="no workbook"):
        read_table(workbook(plan={(0, 0): HEADER})[:500], COLUMNS, 10)
