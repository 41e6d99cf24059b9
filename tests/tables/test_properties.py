import csv
import io
import json
import math
from datetime import datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from tonearm_shared.problems import TooLarge
from tonearm_shared.tables import Column, InvalidTable, csv_lines, read_table
from tonearm_shared.tables.cells import clean_text

COLUMNS = (Column("title", required=True), Column("note"), Column("size", "number"), Column("time", "date"))
NAMES = [column.name for column in COLUMNS]
MAX_ROWS = 50

awkward = st.text("=+-@'\",;|\t\r\n aé1", max_size=8) | st.text(max_size=8)
texts = awkward.map(clean_text).filter(lambda text: text not in ("", "-"))
rows = st.fixed_dictionaries(
    {
        "title": texts,
        "note": st.none() | texts,
        "size": st.none() | st.floats(allow_nan=False, allow_infinity=False),
        "time": st.none() | st.datetimes(min_value=datetime(1000, 1, 1)).map(lambda t: t.replace(microsecond=0)),
    }
)


@given(st.lists(rows, max_size=5))
def test_what_is_written_reads_back_the_same(table):
    assert read_table("".join(csv_lines(NAMES, table)).encode(), COLUMNS, MAX_ROWS).rows() == table


@given(st.lists(rows, max_size=5))
def test_json_reads_back_the_same(table):
    assert (
        read_table(json.dumps({"tracks": table}, default=str).encode(), COLUMNS, MAX_ROWS, is_json=True).rows() == table
    )


@given(awkward)
def test_no_written_text_starts_a_formula(text):
    _, (cell, number) = csv.reader(io.StringIO("".join(csv_lines("ab", [{"a": text, "b": -1.5}])), newline=""))
    assert not cell.lstrip().startswith(("=", "+", "-", "@")) and not cell.startswith(("\t", "\r"))
    assert cell in (text, f"'{text}") and number == "-1.5"


@given(st.floats(-1e9, 1e9), st.sampled_from([",.", ".,", " ,", "'."]))
def test_a_number_survives_any_regions_marks(number, marks):
    cell = f"{number:,.2f}".translate(str.maketrans(",.", marks))
    assert read_table(f"title;size\nA;{cell}".encode(), COLUMNS, MAX_ROWS)["size"] == [round(number, 2)]


@settings(max_examples=400)
@given(st.sampled_from(["size", "time"]), st.text("0123456789.,:/-+e ()%TZ٣²", max_size=12), st.booleans())
def test_any_cell_gives_a_finite_value_or_a_refusal_that_names_it(name, cell, is_json):
    text = json.dumps([{"title": "A", name: cell}]) if is_json else f"title;{name}\nA;{cell}"
    try:
        [value] = read_table(text.encode(), COLUMNS, MAX_ROWS, is_json=is_json)[name]
    except InvalidTable as refusal:
        assert f'{name}: "{cell.strip()}"' in refusal.detail
    else:
        assert value is None or isinstance(value, datetime) or math.isfinite(value)


@given(st.sampled_from([b"", b"title,size\n", b'[{"title":']), st.binary() | awkward.map(str.encode), st.booleans())
def test_any_bytes_give_a_whole_table_or_a_refusal(start, rest, is_json):
    try:
        table = read_table(start + rest, COLUMNS, MAX_ROWS, is_json=is_json)
    except (InvalidTable, TooLarge) as refusal:
        assert 0 < len(refusal.detail.encode()) < 2000
    else:
        assert [len(table[name]) for name in NAMES] == [len(table)] * len(NAMES)
