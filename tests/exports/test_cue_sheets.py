import csv
import io
import zipfile

import pytest
from python_calamine import CalamineWorkbook

from tonearm_shared.contract.identify import CueSheet
from tonearm_shared.exports.scans import SCAN_FORMATS
from tonearm_shared.exports.timecode import Timebase

NTSC = 30000 / 1001


@pytest.fixture
def sheet():
    found = {"confidence": 0.99, "offset": 0, "speed": 1, "movies": [], "possible_movies": []}
    first = {"id": 1, "title": '=1+1 "Mưa"', "artist": "Band", "composer": "Ann Lee", "publisher": "007", "isrc": "X1"}
    cues = [
        {"song": first, "start": 2, "end": 60.06, **found},
        {
            "song": {"id": 2, "title": "Two\nlines", "artist": ""},
            "start": 3725.2,
            "end": 3800,
            "partial": True,
            **found,
        },
    ]
    return CueSheet(
        cues=cues,
        unidentified=[{"start": 100, "end": 130}],
        timecode="01:00:00;00",
        frame_rate=NTSC,
        catalog_revision="0",
        model={"name": "landmarks", "version": "1"},
    )


@pytest.mark.parametrize(
    ("start", "rate", "seconds", "label"),
    [
        (None, None, 61.2, "00:01:01:05"),
        ("10:00:00:00", 24, 0.5, "10:00:00:12"),
        ("00:59:58:00", 23.976, 1001, "01:16:38:00"),
        ("00:00:00:00", 29.97, 3600, "00:59:56:12"),
        ("00:00:00;00", NTSC, 1799 / NTSC, "00:00:59;29"),
        ("00:00:00;00", NTSC, 1800 / NTSC, "00:01:00;02"),
        ("00:09:59;29", NTSC, 1 / NTSC, "00:10:00;00"),
        ("00:00:59;59", 2 * NTSC, 0.5 / NTSC, "00:01:00;04"),
        (None, NTSC, 3600, "01:00:00;00"),
        ("23:59:59:00", 25, 2, "00:00:01:00"),
        (None, 29.4, 3600, "01:00:00:00"),
    ],
)
def test_timecode_counts_as_smpte_does(start, rate, seconds, label):
    timebase = Timebase.of(start, rate)
    assert timebase.label(timebase.frame_at(seconds)) == label


def test_drop_frame_skips_two_numbers_in_each_minute_but_the_tenth():
    numbers = ((m, s, f) for m in range(21) for s in range(60) for f in range(30) if s or f > 1 or m % 10 == 0)
    expected = [f"00:{m:02}:{s:02};{f:02}" for m, s, f in numbers]
    assert list(map(Timebase.of("00:00:00;00", NTSC).label, range(len(expected)))) == expected


def test_the_csv_has_a_row_for_all_music_and_no_formula(sheet):
    content = SCAN_FORMATS["csv"].write(sheet, "")
    header, *rows = (row[:11] for row in csv.reader(io.StringIO(content.decode(), newline="")))
    assert ",".join(header) == "\ufeffnumber,title,artist,composer,publisher,isrc,in,out,duration,use,status"
    assert rows[0][:6] == ["1", '\'=1+1 "Mưa"', "Band", "Ann Lee", "007", "X1"]
    assert rows[0][6:] == ["01:00:02;00", "01:01:00;02", "00:00:58;00", "", "identified"]
    assert [(row[1], row[10]) for row in rows[1:]] == [
        ("Unidentified music", "unidentified"),
        ("Two\nlines", "partial"),
    ]


def test_the_workbook_keeps_text_as_text(sheet):
    content = SCAN_FORMATS["xlsx"].write(sheet, "Q&A.mov")
    rows = CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_index(0).to_python()
    assert rows[1][:8] == [1, '=1+1 "Mưa"', "Band", "Ann Lee", "007", "X1", "01:00:02;00", "01:01:00;02"]
    assert (rows[0][9], len(rows)) == ("Use", 4)
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")


def test_a_mix_as_a_cue_file_and_a_tracklist(sheet):
    lines = [line.strip() for line in SCAN_FORMATS["cue"].write(sheet, "mix.mp3").decode("utf-8-sig").splitlines()]
    assert lines[1:5] == ['FILE "mix.mp3" MP3', "TRACK 01 AUDIO", "TITLE \"=1+1 'Mưa'\"", 'PERFORMER "Band"']
    indexes = [line.removeprefix("INDEX ") for line in lines if line.startswith("INDEX")]
    assert indexes == ["00 00:00:00", "01 00:02:00", "01 01:40:00", "01 62:05:15"]
    tracklist = SCAN_FORMATS["tracklist"].write(sheet, "").decode()
    assert tracklist == '00:02 Band - =1+1 "Mưa"\n01:40 ID - ID\n1:02:05 Two lines\n'
