import csv
import io
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import unquote_plus

import numpy as np
import pytest

from tests.cli.media import RATE, encode, excerpt
from tonearm.commands.output.songs import subtitles
from tonearm.library.catalog import file_titles
from tonearm_shared.contract.identify import Cue
from tonearm_shared.samples import SAMPLES


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


@pytest.fixture
def samples(tonearm):
    return tonearm("catalog", "add", "--samples")


@pytest.fixture
def wikidata():
    """A stand-in for the query service, with one song in one film."""
    film = {"film": "http://www.wikidata.org/entity/Q1"}
    song = film | {"song": "Q2", "filmLabel": "Mock Film", "songLabel": "Mock Theme", "year": "1999"}
    agents = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            query = unquote_plus(self.rfile.read(int(self.headers["Content-Length"])).decode())
            agents.append(self.headers["User-Agent"])
            row = {name: {"value": value} for name, value in (song if "VALUES" in query else film).items()}
            self.send_response(200 if self.path == "/sparql" else 403)
            self.end_headers()
            self.wfile.write(json.dumps({"results": {"bindings": [row]}}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as mock:
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{mock.server_port}", agents
        mock.shutdown()


def test_enrolling_names_the_films_and_is_not_repeated(tonearm, samples):
    assert "Canon in D – Johann Pachelbel: Ordinary People (1980)" in samples.out
    again = tonearm("catalog", "add", SAMPLES["canon"].path.parent / "canon.mp3")
    assert "0 enrolled, 1 there already, 0 failed. 1 song in films." in again.err


def test_a_file_without_tags_is_enrolled_under_its_name_and_a_bad_one_is_listed(tonearm, tmp_path):
    (folder := tmp_path / "rips").mkdir()
    encode(folder / "Field recording.flac", np.random.default_rng(0).uniform(-0.3, 0.3, 4 * RATE).astype(np.float32))
    (folder / "broken.mp3").touch()
    result = tonearm("catalog", "add", folder)
    assert result.status == 0
    assert "broken.mp3: The file is empty" in result.err
    assert "1 enrolled, 0 there already, 1 failed" in result.err
    [row] = rows_of(tonearm("catalog", "search", "field", "rec", "--enrolled").out)
    assert (row["song"], row["enrolled"]) == ("Field recording", "true")


def test_untitled_rips_of_two_albums_do_not_become_one_song():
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


def test_wikidata_fills_the_catalog_and_is_told_the_contact(tonearm, wikidata):
    address, agents = wikidata
    arguments = ("catalog", "import", "wikidata", "--contact", "me@example.org", "--endpoint")
    assert "Added 1 song, 1 film and 1 link" in tonearm(*arguments, f"{address}/sparql").out
    assert all("me@example.org" in agent for agent in agents)
    assert rows_of(tonearm("catalog", "search", "mock theme").out)[0]["films"] == "Mock Film (1999)"
    refusal = tonearm(*arguments, f"{address}/closed")
    assert (refusal.status, refusal.err.count("\n")) == (1, 1)
    assert "403" in refusal.err
