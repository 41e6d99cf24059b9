import json
import tracemalloc
from datetime import datetime

import pytest

from tonearm_shared.problems import TooLarge
from tonearm_shared.tables import Column, InvalidTable, csv_lines, read_table

COLUMNS = (
    Column("id", "id"),
    Column("title", required=True, aliases=("song",)),
    Column("artist_name", required=True, aliases=("artist",)),
    Column("released", "date"),
    Column("duration", "number", minimum=0, unit="s"),
)
MAX_ROWS = 3
HEADER = "id,title,artist_name,released,duration"
FIRST = 'a,Mùa Thu,"Minh, Kiều",2018-01-31,242.5'
SECOND = "b,N/A,Queen,2018-02-01,180"
CLEAN = f"{HEADER}\n{FIRST}\n{SECOND}\n"
ROWS = [
    {"id": "a", "title": "Mùa Thu", "artist_name": "Minh, Kiều", "released": datetime(2018, 1, 31), "duration": 242.5},
    {"id": "b", "title": "N/A", "artist_name": "Queen", "released": datetime(2018, 2, 1), "duration": 180},
]
SAVED_FORMS = {
    "clean": CLEAN,
    "byte order mark": "\ufeff" + CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "decomposed accents": CLEAN.replace("ù", "u\u0300"),
    "no-break space": CLEAN.replace("Mùa Thu", "Mùa\u00a0Thu"),
    "padding with NUL": CLEAN.replace("Queen", "Queen\0\0"),
    "title above": "Releases; spring,,,,\n,,,,\n" + CLEAN,
    "title that names a column": "Artist\n" + CLEAN,
    "separator line": "sep=,\n" + CLEAN,
    "code fence": f"```csv\n{CLEAN}```\n",
    "blank rows": f"{HEADER}\n{FIRST}\n  \n,,,,\n{SECOND}\n\n,,,,\n",
    "two files joined": f"{HEADER}\n{FIRST}\n{HEADER}\n{SECOND}\n",
    "totals": CLEAN + "Total,,,,422.5\n",
    "units": f"{HEADER}\n,,,,s\n{FIRST}\n{SECOND}\n",
    "header in words": CLEAN.replace(HEADER, "ID,Song, Artist Name ,Released,Duration (s)"),
    "milliseconds": CLEAN.replace("duration", "duration_ms").replace("242.5", "242500").replace("180", "180000"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "space after separator": CLEAN.replace('Thu,"', 'Thu, "'),
    "tabs": CLEAN.replace(",", "\t").replace("Minh\t", "Minh,"),
    "european": CLEAN.replace(",", ";").replace('"Minh; Kiều"', "Minh, Kiều").replace("242.5", "242,5"),
}


def read(text, **options):
    return read_table(text.encode(), COLUMNS, MAX_ROWS, **options)


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_saved_form_gives_the_clean_rows(form):
    assert read(SAVED_FORMS[form]).rows() == ROWS


def test_a_song_called_total_is_no_row_of_totals():
    assert read("title,artist,duration\nOne,A,200\nTotal,B,200\n")["title"] == ["One", "Total"]
    assert read("title,artist,duration\nOne,A,200\nTotal,,180\n")["title"] == ["One", "Total"]


def test_a_columns_own_name_wins_over_an_alias():
    table = read("song,title,artist,label\nalias,own,A,EMI\n")
    assert (table["title"], table.unread, table.present) == (["own"], ("song", "label"), {"title", "artist_name"})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("title;singer\nA;B\n", 'no column named artist_name. Its columns are: "title", "singer"'),
        ("title,artist,Title\nA,B,C\n", '"title" and "Title" both stand for title'),
        ("title,artist\nA,B\n\nC,Earth, Wind\n", 'Row 4 has more cells than the header: "Wind"'),
        ('title,artist\nA,B\n"C,D\nE,F\n', "Row 3 is not valid CSV"),
        ("Report\ntitle,artist,duration\nA,B,1\nA,C,x\n", "Row 4, duration"),
        ("title,artist,duration\nA,B,#DIV/0!\n", 'Row 2, duration: "#DIV/0!" is not a number'),
        (f"title,artist\n{'x' * 2001},B\n", "longer than 2000 characters"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InvalidTable) as refusal:
        read(text)
    assert cause in refusal.value.detail


def test_another_encoding_is_refused_with_the_option_that_names_it():
    with pytest.raises(InvalidTable, match=r"Line 2 is not UTF-8 .*--encoding .*charset="):
        read_table("title,artist\nDéjà vu,B\n".encode("cp1252"), COLUMNS, MAX_ROWS)
    with pytest.raises(InvalidTable, match="names no encoding"):
        read(CLEAN, charset="zlib")


@pytest.mark.parametrize(
    ("title", "codec", "charset"),
    [
        ("Кино", "cp1251", "windows-1251"),
        ("Déjà vu", "latin-1", "latin-1"),
        ("夜に駆ける", "cp932", "Shift_JIS"),
        ("Mùa Thu", "utf-16", None),
        ("Mùa Thu", "utf-8-sig", "windows-1252"),
    ],
)
def test_a_byte_order_mark_or_else_the_charset_decides(title, codec, charset):
    data = f"title\tartist\r\n{title}\tB\r\n".encode(codec)
    assert read_table(data, COLUMNS, MAX_ROWS, charset=charset)["title"] == [title]


def test_unread_columns_are_never_held():
    names = ["title", "artist", *(f"c{number}" for number in range(98))]
    row = dict.fromkeys(names, "12.5")
    for text, is_json in (("".join(csv_lines(names, [row] * 4000)), False), (json.dumps([row] * 1000), True)):
        data = text.encode()
        tracemalloc.start()
        read_table(data, COLUMNS, 4000, is_json=is_json)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < (2 if is_json else 6) * len(data)


def test_json_rows_may_differ_in_their_keys():
    tracks = [
        {"id": 7, "title": 1999, "artist": ["A", "B"], "duration_ms": 1500, "album": {"name": "X"}},
        {"id": "07", "Title": "=1", "artist_name": float("nan"), "duration": 2},
    ]
    table = read(json.dumps({"tracks": tracks}), is_json=True)
    assert [list(row.values()) for row in table.rows()] == [[7, "1999", "A, B", None, 1.5], ["07", "=1", None, None, 2]]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"tracks": [', "not valid JSON"),
        ('{"songs": []}', "list of objects"),
        ('{"tracks": [3]}', "Row 1 is not an object"),
        ('{"tracks": [{"title": "A"}]}', "no column named artist_name"),
        ('{"tracks": [{"title": {}, "artist": "B"}]}', "Row 1, title"),
        ('{"tracks": [{"title": "A", "artist": "B", "duration": 1e999}]}', "is not a number"),
    ],
)
def test_faulty_json_is_refused_with_its_cause(body, cause):
    with pytest.raises(InvalidTable, match=cause):
        read(body, is_json=True)


def test_the_row_limit_is_exact():
    assert len(read("title,artist\n" + "A,B\n" * 3)) == 3
    with pytest.raises(TooLarge, match="more than 3 rows"):
        read("title,artist\n" + "A,B\n" * 4)
    with pytest.raises(TooLarge, match="more than 3 rows"):
        read(json.dumps([{"title": "A", "artist": "B"}] * 4), is_json=True)


def test_nesting_is_limited_but_brackets_in_text_are_not():
    title = '\\"[[[[[[{{{{\\'
    assert read(json.dumps([{"title": title, "artist": title}]), is_json=True)["title"] == [title]
    with pytest.raises(TooLarge, match="nested too deeply"):
        read("[" * 100_000, is_json=True)
