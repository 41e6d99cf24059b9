from datetime import datetime

import pytest

from tonearm_shared.tables import Column, InvalidTable, read_table


def read(column, *cells, separator=";", **options):
    text = f"name{separator}value\n" + "".join(f'x{separator}"{cell}"\n' for cell in cells)
    return read_table(text.encode(), [Column("name"), column], 100, **options)["value"]


NUMBER, DATE = Column("value", "number"), Column("value", "date")


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("12,5", 12.5),
        ("0.709", 0.709),
        (".5", 0.5),
        ("4.42E-06", 4.42e-6),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1\u202f234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("1,234,567", 1234567),
        ("\u22126.5", -6.5),
        ("(6.5)", -6.5),
        ("6.5-", -6.5),
        ("'-6.5", -6.5),
        ("\uff11\uff12\uff0e\uff15", 12.5),
        ("45%", 0.45),
        ("n/a", None),
        ("NaN", None),
    ],
)
def test_a_number_with_one_reading_is_read(cell, number):
    assert read(NUMBER, cell) == [pytest.approx(number)]


@pytest.mark.parametrize(("cell", "seconds"), [("3:45", 225), ("1:00:05", 3605), ("1500 ms", 1.5), ("2 min", 120)])
def test_a_duration_may_be_a_clock_or_carry_its_unit(cell, seconds):
    assert read(Column("value", "number", unit="s"), cell) == [seconds]


def test_a_mark_that_could_group_thousands_needs_evidence():
    with pytest.raises(InvalidTable, match=r'Row 2, value: "1.234" could be 1.234 or 1234. Write 1.2340 or 1234'):
        read(NUMBER, "1.234")
    with pytest.raises(InvalidTable, match="could be"):
        read(NUMBER, "1,234", separator=",")
    assert read(NUMBER, "1.234", "0,5") == [1234, 0.5]
    assert read(NUMBER, "1.234", "0.5") == [1.234, 0.5]
    assert read(NUMBER, "1.234", separator=",") == [1.234]
    assert read(Column("value", "number", maximum=300), "104.971") == [104.971]
    assert read(Column("value", "integer"), "1.234") == [1234]


@pytest.mark.parametrize("cell", ["inf", "about 3", "3 kg", "1.2.3", "1_000", "--3", "(3", "9" * 400])
def test_what_is_no_number_is_refused(cell):
    with pytest.raises(InvalidTable, match="is not a number"):
        read(NUMBER, cell)


def test_a_number_must_fit_its_column():
    year = Column("value", "integer", minimum=1888, maximum=2100)
    assert read(year, "1999.0") == [1999]
    for cell in ("1999.5", "99"):
        with pytest.raises(InvalidTable, match="a whole number of at least 1888 and at most 2100"):
            read(year, cell)


@pytest.mark.parametrize(
    "cell",
    [
        "2018-01-31 22:07:00",
        "2018-01-31T22:07:00.000Z",
        "2018-02-01T03:37:00+0530",
        "2018/1/31 22:07",
        "31.01.2018 22:07",
        "1/31/2018 10:07 PM",
        "31 Jan 2018 22:07:00",
        "January 31st, 2018, 10:07pm",
        "43131.9215277778",
        "1517436420",
        "1517436420000",
    ],
)
def test_a_time_with_one_reading_is_read(cell):
    assert read(DATE, cell) == [datetime(2018, 1, 31, 22, 7)]


def test_a_year_or_month_stands_for_its_first_day():
    dates = [datetime(1975, 1, 1), datetime(1975, 1, 1), datetime(1975, 10, 1), datetime(1975, 10, 31)]
    assert read(DATE, "1975", "1975.0", "1975-10", "19751031") == dates


def test_a_date_that_is_not_set_yet_is_no_value():
    assert read(DATE, "TBD", "0000", "2024-01-31") == [None, None, datetime(2024, 1, 31)]


def test_day_and_month_are_never_guessed():
    for cells in (["01/02/2024"], ["01.02.2024"], ["13/02/2024", "02/13/2024"]):
        with pytest.raises(InvalidTable, match=f'Row 2, value: "{cells[0]}" is ambiguous.*date_order'):
            read(DATE, *cells)
    assert read(DATE, "01/02/2024", "13/02/2024")[0] == datetime(2024, 2, 1)
    assert read(DATE, "01/02/2024", date_order="mdy") == [datetime(2024, 1, 2)]
    assert read(DATE, "02/02/2024") == [datetime(2024, 2, 2)]


@pytest.mark.parametrize("cell", ["2018-02-30", "soon", "01/02/24", "2018-01-31 25:00"])
def test_what_is_no_date_is_refused(cell):
    with pytest.raises(InvalidTable, match="is not a date"):
        read(DATE, cell)


def test_one_cell_far_down_a_column_decides_for_all_and_is_named_if_bad():
    def lengths(last):
        text = "name;value\n" + "x;1,234\n" * 2200 + f"y;n/a\nz;{last}\n"
        return read_table(text.encode(), [Column("name"), Column("value", "number", maximum=5000)], 3000)["value"]

    assert lengths("0,5") == [1.234] * 2200 + [None, 0.5]
    assert lengths("0.5") == [1234] * 2200 + [None, 0.5]
    with pytest.raises(InvalidTable, match='Row 2203, value: "6000,5" must be'):
        lengths("6000,5")
