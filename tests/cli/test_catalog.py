import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter

from tests.cli.media import RATE, encode, excerpt
from tonearm.commands.output.scans import subtitles
from tonearm.library.catalog import file_titles
from tonearm_shared.contract.identify import Cue
from tonearm_shared.samples import SAMPLES


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def noise(seed):
    return np.random.default_rng(seed).uniform(-0.3, 0.3, 4 * RATE).astype(np.float32)


@pytest.fixture
def samples(tonearm):
    return tonearm("catalog", "add", "--samples")


def test_enrolling_names_the_films_and_is_not_repeated(tonearm, samples):
    assert "Canon in D – Johann Pachelbel: Ordinary People (1980)" in samples.out
    again = tonearm("catalog", "add", SAMPLES["canon"].path.parent / "canon.mp3")
    assert "0 enrolled, 1 there already, 0 failed. 1 song in films." in again.err


def test_a_file_without_tags_is_enrolled_under_its_name_and_a_bad_one_is_listed(tonearm, tmp_path):
    (folder := tmp_path / "rips").mkdir()
    encode(folder / "Field recording.flac", noise(0))
    (folder / "broken.mp3").touch()
    result = tonearm("catalog", "add", folder)
    assert result.status == 0
    assert "broken.mp3: The file is empty" in result.err
    assert "1 enrolled, 0 there already, 1 failed" in result.err
    [row] = rows_of(tonearm("catalog", "search", "field", "rec", "--enrolled").out)
    assert (row["song"], row["enrolled"]) == ("Field recording", "true")


def test_untitled_rips_of_two_albums_are_told_apart():
    files = [Path("/m/A/01 Track 01.mp3"), Path("/m/A/Intro.mp3"), Path("/m/B/intro.mp3"), Path("/m/B/Skyfall.mp3")]
    titles = ["01 Track 01 (from m/A)", "Intro (from m/A)", "intro (from m/B)", "Skyfall"]
    assert list(file_titles(files).values()) == titles


def test_a_clip_is_named_with_its_place_and_films(tonearm, samples, clips):
    lines = tonearm("identify", clips["mountain-king"]).out.splitlines()
    assert lines[0].startswith("In the Hall of the Mountain King – Edvard Grieg (")
    assert lines[0].endswith("from 0:16)")
    assert "  in M (1931), directed by Fritz Lang" in lines
    best = json.loads(tonearm("identify", clips["mountain-king"], "--json").out)["matches"][0]
    assert best["offset"] == pytest.approx(16, abs=0.1)


def test_a_scan_gives_a_cue_sheet_and_subtitles(tonearm, samples, tmp_path):
    quiet = np.zeros(8 * RATE, np.float32)
    sound = np.concatenate([quiet, excerpt("canon", 10, 15), quiet, excerpt("blue-danube", 20, 15)])
    film = encode(tmp_path / "film.flac", sound)
    cues = rows_of(tonearm("scan", film).out)
    assert [cue["song"] for cue in cues] == ["Canon in D", "The Blue Danube"]
    assert [float(cue[edge]) for cue in cues for edge in ("start", "end")] == pytest.approx([8, 23, 31, 46], abs=2)
    tonearm("scan", film, "-o", tmp_path / "cues.csv", "--timecode", "10:00:00:00", "--frame-rate", 24)
    first = rows_of((tmp_path / "cues.csv").read_text("utf-8-sig"))[0]
    assert (first["number"], first["title"], first["in"][:7], first["timebase"]) == (
        "1",
        "Canon in D",
        "10:00:0",
        "24 fps",
    )
    assert [tonearm("scan", film, "-o", tmp_path / "cues.xlsx").status for _ in range(2)] == [0, 0]
    xlsxwriter.Workbook(tmp_path / "budget.xlsx").close()
    assert "another kind" in tonearm("scan", film, "-o", tmp_path / "budget.xlsx").err
    (tmp_path / "lists").mkdir()
    tonearm("scan", film, "-o", tmp_path / "lists/mix.cue")
    assert 'FILE "../film.flac" WAVE' in (tmp_path / "lists/mix.cue").read_text()
    assert tonearm("scan", film, "--format", "tracklist").out.splitlines()[0][5:] == " Johann Pachelbel - Canon in D"
    tonearm("scan", film, "-o", tmp_path / "film.srt")
    times = f"{cues[0]['start_time']} --> {cues[0]['end_time']}".replace(".", ",")
    assert (tmp_path / "film.srt").read_text().startswith(f"1\n{times}\n♪ Canon in D – Johann Pachelbel\n\n2\n")


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("srt", "1\n01:00:00,000 --> 01:01:01,250\n♪ ‹i›A & B --› (⧵an8)\n\n"),
        ("vtt", "WEBVTT\n\n1\n01:00:00.000 --> 01:01:01.250\n♪ &lt;i&gt;A &amp; B --&gt; {\\an8}\n\n"),
    ],
)
def test_a_title_cannot_style_or_end_a_subtitle(kind, text):
    song = {"id": 1, "title": "<i>A & B\n\n--> {\\an8}", "artist": ""}
    cue = Cue(song=song, start=3599.9996, end=3661.25, confidence=1, offset=0, speed=1, movies=[], possible_movies=[])
    assert "".join(subtitles([cue], kind)) == text


def test_an_import_is_found_by_its_film_and_its_export_adds_nothing(tonearm, tmp_path):
    table, export = tmp_path / "films.csv", tmp_path / "export.csv"
    table.write_text("Song;Artist;Film;Year;Notes\n=Überlied;Nobody;Zyxw;1999;x\n", "utf-8-sig")
    added = tonearm("catalog", "import", table)
    assert "Added 1 song, 1 film and 1 link" in added.out
    assert "not read: Notes" in added.err
    [row] = rows_of(tonearm("catalog", "search", "zyxw").out)
    assert (row["song"], row["films"], row["enrolled"]) == ("'=Überlied", "Zyxw (1999)", "false")
    tonearm("catalog", "export", "-o", export)
    assert export.read_bytes().startswith(b"\xef\xbb\xbfsong,")
    assert "'=Überlied,Nobody,Zyxw,1999" in export.read_text()
    assert "Added 0 songs, 0 films and 0 links" in tonearm("catalog", "import", export).out


def test_a_search_goes_on_over_pages_up_to_its_limit(tonearm):
    result = tonearm("catalog", "search", "--limit", 120)
    assert len({row["song_id"] for row in rows_of(result.out)}) == 120
    assert "first 120" in result.err


def test_a_bad_row_is_named(tonearm, tmp_path):
    (table := tmp_path / "films.csv").write_text("song,film,year\nA,B,soon\n")
    result = tonearm("catalog", "import", table)
    assert (result.status, result.err.count("\n")) == (1, 1)
    assert "Row 2" in result.err


def test_a_known_file_with_a_typed_title_says_what_became_of_it(tonearm, tmp_path):
    path = encode(tmp_path / "a.flac", noise(1), title="First", artist="Band")
    tonearm("catalog", "add", path)
    result = tonearm("catalog", "add", path, "--title", "Secondish")
    assert 'has "Secondish" by Band as an alias' in " ".join(result.err.split())
    assert [row["song"] for row in rows_of(tonearm("catalog", "search", "secondish").out)] == ["First"]


def test_songs_are_merged_split_and_edited(tonearm, client, tmp_path):
    tags = {
        "title": "Namesake",
        "composer": "Ann Lee",
        "album": "Quay",
        "publisher": "Lee Music",
        "ISRC": "GBAAA7700001",
    }
    one, other = (client.enrol(encode(tmp_path / f"{seed}.flac", noise(seed), **tags))[0] for seed in (2, 3))
    assert (one.composer, one.album, one.publisher, one.isrc) == ("Ann Lee", "Quay", "Lee Music", "GBAAA7700001")
    assert tonearm("catalog", "merge", one.id, other.id).out.count("recording") == 2
    assert "Split 1 song." in tonearm("catalog", "split", "--all").err
    assert [len(song.recordings) for song in client.songs("namesake")] == [1, 1]
    tonearm("catalog", "edit", one.id, "--composer", "Bo Kim", "--isrc", "")
    shown = tonearm("catalog", "show", one.id).out
    assert ("composer: Bo Kim" in shown, "isrc" in shown) == (True, False)
