import csv
import io
import json
import os
import re
import shutil
from xml.etree import ElementTree

import mediafile
import pyarrow.parquet
import pytest

from tests.cli.media import encode, excerpt
from tonearm import ApiError, Client
from tonearm.library.analysing import Analyser
from tonearm.library.ledger import open_ledger

ESCAPE = "\x1b]0;owned\x07"


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


@pytest.fixture
def asked(monkeypatch):
    """What the real client is asked to analyse."""
    calls, analyze = [], Client.analyze

    def recorded(client, audio, include):
        calls.append((audio.name, *include))
        return analyze(client, audio, include=include)

    monkeypatch.setattr(Client, "analyze", recorded)
    return calls


def test_one_file_gets_a_summary_and_json_has_the_servers_answer(tonearm, own_server, clips):
    summary = tonearm("analyze", clips["ode-to-joy"])
    assert (summary.status, summary.err) == (0, "")
    assert summary.out.startswith("Ode to Joy – Ludwig van Beethoven\n")
    assert "D major, Camelot 10B" in summary.out
    whole = json.loads(tonearm("analyze", clips["ode-to-joy"], "--json").out)
    answer = own_server.upload("/v1/analyze", clips["ode-to-joy"]).json()
    assert whole == {"path": str(clips["ode-to-joy"]), **answer, "error": None}


def test_a_folder_gives_a_row_for_each_file_and_a_bad_one_holds_its_error(tonearm, music, tmp_path):
    (music / "page.mp3").write_text("<html>404</html>")
    (music / "zombie.mp3").symlink_to("zombie.mp3")
    (music / "cover.jpg").touch()
    result = tonearm("analyze", music, "-o", tmp_path / "out.csv")
    king, ode, page, zombie = rows_of((tmp_path / "out.csv").read_text())
    assert result.status == 0
    assert "4 files: 2 analysed, 0 done before, 2 failed. Passed over 1 other file" in result.err
    assert (ode["path"], ode["error"], ode["key"]) == (str(music / "ode.mp3"), "", "D major")
    assert (float(king["tempo"]), float(ode["tempo"])) == pytest.approx((138, 120), abs=1)
    assert 0 <= float(ode["live_probability"]) < 0.5
    assert "not audio" in page["error"]
    assert "symbolic links" in zombie["error"]


def test_every_format_holds_the_same_rows(tonearm, music, tmp_path):
    (music / "empty.mp3").touch()
    for name in ("out.parquet", "out.ndjson", "out.json"):
        assert tonearm("analyze", music, "--include", "segments", "-o", tmp_path / name).status == 0
    rows = pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist()
    assert [row["beats_per_bar"] for row in rows] == [4, None, 4]
    assert rows == [json.loads(line) for line in (tmp_path / "out.ndjson").read_text().splitlines()]
    wholes = json.loads((tmp_path / "out.json").read_text())
    assert [whole.get("segments", {}).get("tempo") for whole in wholes] == [row["tempo"] for row in rows]
    piped = rows_of(tonearm("analyze", music, "--include", "segments").out)
    assert [row["sha256"] or None for row in piped] == [row["sha256"] for row in rows]


def test_work_is_skipped_by_content_and_only_what_is_missing_is_asked(tonearm, music, asked):
    first = tonearm("analyze", music, "--include", "liveness")
    assert tonearm("analyze", music, "--include", "liveness").out == first.out
    assert sorted(asked) == [("king.mp3", "liveness"), ("ode.mp3", "liveness")]
    asked.clear()
    (music / "ode.mp3").rename(music / "moved.mp3")
    encode(music / "album" / "king.mp3", excerpt("canon", 0, 4))
    tonearm("analyze", music, "--include", "liveness,hits")
    assert sorted(asked) == [("king.mp3", "liveness", "hits"), ("moved.mp3", "hits")]


def test_a_changed_catalog_repeats_identification_alone(tonearm, music, asked):
    song = music / "ode.mp3"
    tonearm("analyze", song, "--include", "identify,hits")
    (table := music / "films.csv").write_text("song,film\nA song for the revision,A film for the revision\n")
    tonearm("catalog", "import", table)
    tonearm("analyze", song, "--include", "identify,hits")
    assert asked == [("ode.mp3", "identify", "hits"), ("ode.mp3", "identify")]


def test_a_new_model_version_repeats_that_service_alone(client, music, tmp_path, asked, monkeypatch):
    with open_ledger(tmp_path) as ledger:
        Analyser(client, ledger, ["liveness", "hits"]).analyse(music / "ode.mp3")
        cards = client.models()
        cards["hits"][0].version = "retrained"
        monkeypatch.setattr(client, "models", lambda: cards)
        outcome = Analyser(client, ledger, ["liveness", "hits"]).analyse(music / "ode.mp3")
    assert asked == [("ode.mp3", "liveness", "hits"), ("ode.mp3", "hits")]
    assert outcome.result.liveness.title_live is False


def test_a_service_that_fails_on_a_file_costs_only_its_cells_until_the_next_run(tonearm, music, monkeypatch):
    def fail(*_, **__):
        raise ApiError("unavailable", "The service failed.")

    tonearm("analyze", music, "--include", "liveness")
    with monkeypatch.context() as patch:
        patch.setattr(Client, "analyze", fail)
        rows = rows_of(tonearm("analyze", music, "--include", "liveness,hits").out)
    assert [(row["title_live"], row["error"]) for row in rows] == [("false", "The service failed.")] * 2
    assert "2 analysed, 0 done before, 0 failed" in tonearm("analyze", music, "--include", "liveness,hits").err


def test_odd_names_and_tags_stay_text(tonearm, tmp_path):
    (folder := tmp_path / "odd").mkdir()
    song = encode(folder / "a.flac", excerpt("canon", 0, 2), title=f"=1+1 [bold]{ESCAPE}", artist=":smile:")
    shutil.copy(song, folder / os.fsdecode(b"caf\xe9.flac"))
    (folder / f"x{ESCAPE}\n.mp3").touch()
    summary = tonearm("analyze", song, "--include", "hits").out
    assert summary.startswith("=1+1 [bold]")
    assert ":smile:" in summary
    result = tonearm("analyze", folder, "--include", "hits")
    assert "\x1b" not in summary + result.err
    rows = rows_of(result.out)
    assert (rows[1]["path"], rows[1]["error"]) == (f"{folder}/caf\\xe9.flac", "")
    assert rows[1]["title"].startswith("'=1+1")


def test_audio_changes_only_when_tags_are_asked_for_and_is_not_analysed_again(tonearm, music, asked):
    song = music / "ode.mp3"
    before = song.read_bytes()
    dry = tonearm("analyze", song, "--include", "segments", "--write-tags", "--dry-run")
    assert re.fullmatch(rf"{song}: would write bpm 120 \(\d\d% sure\), key D \(\d\d% sure\)\n", dry.out)
    assert song.read_bytes() == before
    assert "Tagged 1 file" in tonearm("analyze", song, "--include", "segments", "--write-tags").err
    assert (mediafile.MediaFile(song).bpm, mediafile.MediaFile(song).initial_key) == (120, "D")
    assert "Tagged 0 files" in tonearm("analyze", song, "--include", "segments", "--write-tags").err
    assert len(asked) == 1


def test_a_file_that_cannot_be_tagged_keeps_its_row(tonearm, music, tmp_path):
    (music / "ode.mp3").chmod(0o444)
    result = tonearm("analyze", music, "--include", "segments", "--write-tags", "-o", tmp_path / "out.csv")
    king, ode = rows_of((tmp_path / "out.csv").read_text())
    assert (ode["key"], ode["error"]) == ("D major", "No tags were written: The file is read-only.")
    assert (king["error"], mediafile.MediaFile(king["path"]).bpm) == ("", 138)
    assert "1 failed" in result.err


def test_exports_mirror_the_folder_and_rekordbox_holds_it_whole(tonearm, music, tmp_path):
    (music / "empty.mp3").touch()
    (music / "ode.lab").write_text("mine")
    tonearm("analyze", music, "--format", "lab", "-o", music)
    assert (music / "ode.lab").read_text() == "mine"
    labels = (music / "album" / "king.mp3.lab").read_text()
    assert (float(labels.split()[0]), float(labels.split()[-2])) == pytest.approx((0, 12), abs=0.1)
    assert tonearm("analyze", music / "album" / "king.mp3", "--format", "lab").out == labels
    tonearm("analyze", music, "--format", "rekordbox", "--include", "segments", "-o", tmp_path / "all.xml")
    tracks = ElementTree.parse(tmp_path / "all.xml").findall("COLLECTION/TRACK")
    assert [track.get("Location") for track in tracks] == [
        f"file://localhost{music}/{name}" for name in ("album/king.mp3", "ode.mp3")
    ]
