import csv
import json

import mutagen
import numpy as np
import pytest
from mutagen import flac

from tests.cli.media import encode, excerpt
from tonearm.library.cue import CueSheets, parse_sheet

SHEET = """REM DATE 1971
PERFORMER "Оркестр"
TITLE "Classics"
FILE "C:\\Rips\\{name}" WAVE
  TRACK 01 AUDIO
    TITLE "Ode"
    INDEX 01 00:00:00
  TRACK 02 AUDIO
    TITLE "Король"
    PERFORMER "Grieg"
    INDEX 00 00:11:00
    INDEX 01 00:12:00
"""


def test_a_track_belongs_to_the_file_that_holds_its_start():
    files = parse_sheet(
        'FILE "1.wav" WAVE\r\nTRACK 01 AUDIO\r\nINDEX 01 00:00:00\r\nTRACK 02 AUDIO\r\nINDEX 00 03:00:00\r\n'
        "FILE 2.wav WAVE\r\nINDEX 01 00:00:00\r\nTRACK 03 AUDIO\r\nINDEX 01 101:02:15\r\n"
        "TRACK 04 MODE1/2352\r\nINDEX 01 110:00:00"
    )
    spans = {name: [(track.number, track.start, track.end) for track in tracks] for name, tracks in files.items()}
    assert spans == {"1.wav": [(1, 0, None)], "2.wav": [(2, 0, 6062.2), (3, 6062.2, None)]}


@pytest.mark.parametrize(
    ("sheet", "named", "encoding"),
    [
        ("disc.CUE", "ALBUM.wav", "utf-8-sig"),
        ("album.cue", "CDImage.ape", "utf-16"),
        ("album.flac.cue", "CDImage.wav", "utf-8"),
    ],
)
def test_a_sheet_finds_its_file_after_renaming_or_converting(tmp_path, sheet, named, encoding):
    (tmp_path / sheet).write_text(SHEET.format(name=named), encoding)
    for name in ("album.flac", "other.flac"):
        (tmp_path / name).touch()
    sheets = CueSheets()
    assert [track.tags["title"] for track in sheets.tracks(tmp_path / "album.flac")] == ["Ode", "Король"]
    assert sheets.tracks(tmp_path / "other.flac") == []
    assert sheets.named_by(tmp_path / sheet) == [tmp_path / "album.flac"]


@pytest.mark.parametrize(("seconds", "tracks"), [(13, 2), (5, 0)])
def test_a_sheet_in_the_tags_counts_if_it_fits_the_file(tmp_path, seconds, tracks):
    album = encode(tmp_path / "album.flac", excerpt("canon", 0, seconds), CUESHEET=SHEET)
    assert len(CueSheets().tracks(album)) == tracks


def test_a_sheet_finds_a_file_whose_accents_are_decomposed(tmp_path):
    (tmp_path / "disc.cue").write_text(SHEET.format(name="Caf\u00e9.wav"))
    for name in ("Cafe\u0301.flac", "other.flac"):
        (tmp_path / name).touch()
    assert len(CueSheets().tracks(tmp_path / "Cafe\u0301.flac")) == 2


@pytest.mark.parametrize(("seconds", "tracks"), [(13, 2), (5, 0)])
def test_a_sheet_whose_names_cannot_be_read_goes_with_the_only_file_if_it_fits(tmp_path, seconds, tracks):
    (tmp_path / "CDImage.cue").write_text(SHEET.format(name="Альбом.wav"), "cp1251")
    (tmp_path / ".DS_Store").touch()
    assert len(CueSheets().tracks(encode(tmp_path / "Альбом.flac", excerpt("canon", 0, seconds)))) == tracks


def test_flacs_own_block_gives_the_tracks(tmp_path):
    media, block = flac.FLAC(album := encode(tmp_path / "a.flac", excerpt("canon", 0, 13))), flac.CueSheet(None)
    for number, second, indexes in ((1, 0, [(1, 0)]), (2, 6, [(0, 0), (1, 2)]), (170, 13, [])):
        block.tracks.append(track := flac.CueSheetTrack(number, second * media.info.sample_rate, b""))
        track.indexes = [flac.CueSheetTrackIndex(index, at * media.info.sample_rate) for index, at in indexes]
    media.metadata_blocks.append(block)
    media.save()
    assert [(track.start, track.end) for track in CueSheets().tracks(album)] == [(0, 8), (8, None)]


def test_an_album_gives_a_row_for_each_track_and_gets_no_tags(tonearm, tmp_path):
    (folder := tmp_path / "album").mkdir()
    album = encode(folder / "a.flac", np.concatenate([excerpt("ode-to-joy", 36, 12), excerpt("mountain-king", 16, 12)]))
    lost = "TRACK 03 AUDIO\nINDEX 01 09:00:00"
    album.with_suffix(".cue").write_text(SHEET.format(name="a.flac") + lost, "cp1251")
    options = ("analyze", folder, "--include", "segments", "--encoding", "windows-1251")
    assert tonearm(*options, "--write-tags", "-o", tmp_path / "rows.csv").status == 0
    ode, king, third = csv.DictReader((tmp_path / "rows.csv").read_text("utf-8-sig").splitlines())
    assert [ode[name] for name in ("title", "artist", "album", "date")] == ["Ode", "Оркестр", "Classics", "1971"]
    assert [king[name] for name in ("track", "start", "duration", "title")] == ["2", "12.0", "12.0", "Король"]
    assert (float(ode["tempo"]), float(king["tempo"])) == pytest.approx((120, 138), abs=1)
    assert "track 3 where the file has no audio" in third["error"]
    assert "bpm" not in mutagen.File(album)
    unnamed = tonearm("analyze", album, "--include", "hits", "--json")
    assert [track["audio"]["tags"]["title"] for track in json.loads(unnamed.out)[:2]] == ["Ode", None]
    assert "--encoding" in unnamed.err
