import csv
import io
import json
import shutil
import sqlite3

import mutagen
import pytest

from tests.cli.media import encode, excerpt
from tonearm.client.connection import Connection


@pytest.fixture(autouse=True)
def empty_library(client):
    for track in [*client.library.tracks(), *client.library.tracks(missing=True)]:
        client.library.delete(track.id)


@pytest.fixture
def uploads(monkeypatch):
    """The route and form fields of each file that is sent."""
    sent, send = [], Connection.send

    def spy(self, method, path, **options):
        if "files" in options:
            sent.append((path, options["data"]))
        return send(self, method, path, **options)

    monkeypatch.setattr(Connection, "send", spy)
    return sent


def rows(result):
    assert result.status == 0, result.err
    return list(csv.DictReader(io.StringIO(result.out)))


def times_run(server, stage):
    lines = (line for line in server.client.get("/metrics").text.splitlines() if stage in line)
    return sum(float(line.split()[-1]) for line in lines if "compute_seconds_count" in line)


def test_add_follows_moved_copied_and_deleted_files_without_sending_them_again(tonearm, music, uploads):
    assert "2 analysed" in tonearm("library", "add", music).err
    before = {row["title"]: row["id"] for row in rows(tonearm("library", "list"))}
    (music / "ode.mp3").rename(music / "album" / "joy.mp3")
    shutil.copy(music / "album" / "joy.mp3", music / "again.mp3")
    (music / "album" / "king.mp3").rename(music.parent / "king.mp3")
    assert "2 moved or copied, 0 there already, 0 failed. Dropped 2 paths" in tonearm("library", "add", music).err
    assert [(row["title"], row["id"]) for row in rows(tonearm("library", "list"))] == [
        ("Ode to Joy", before["Ode to Joy"])
    ]
    copies = [row["path"] for row in rows(tonearm("library", "duplicates"))]
    assert copies == [str(music / "again.mp3"), str(music / "album" / "joy.mp3")]
    assert "2 there already" in tonearm("library", "add", music).err
    assert len(uploads) == 2
    assert "Removed 1 track." in tonearm("library", "remove", "--missing").err


def test_a_file_that_was_moved_in_from_another_folder_is_no_duplicate_of_itself(tonearm, music, client, tmp_path):
    tonearm("library", "add", music)
    client.library.add_path(next(client.library.tracks(q="ode")).id, "/on/another/machine.mp3")
    (sorted_out := tmp_path / "sorted").mkdir()
    (music / "ode.mp3").rename(sorted_out / "ode.mp3")
    tags = mutagen.File((music / "album" / "king.mp3").rename(sorted_out / "king.mp3"), easy=True)
    tags["album"] = "Retagged on the way"
    tags.save()
    assert "Dropped 2 paths" in tonearm("library", "add", sorted_out).err
    assert {path for track in client.library.tracks() for path in track.paths} == {
        "/on/another/machine.mp3",
        *map(str, sorted_out.iterdir()),
    }


def test_a_link_to_a_file_is_never_offered_as_its_better_copy(tonearm, music, tmp_path):
    (tmp_path / "by-link").symlink_to(music)
    (music / "favourite.mp3").symlink_to("ode.mp3")
    shutil.copy(music / "ode.mp3", music / "spare.mp3")
    for folder in (tmp_path / "by-link", music):
        tonearm("library", "add", folder)
    copies = [(row["path"], row["best"]) for row in rows(tonearm("library", "duplicates"))]
    assert copies == [(str(music / "ode.mp3"), "true"), (str(music / "spare.mp3"), "false")]


def test_answers_move_from_the_ledger_to_the_library_and_analyze_finds_them_there(
    tonearm, music, uploads, own_server, tmp_path
):
    first = tonearm("analyze", music, "--json")
    analysed = times_run(own_server, "_rhythm_and_form")
    assert tonearm("library", "add", music).status == 0
    assert times_run(own_server, "_rhythm_and_form") == analysed > 0
    with sqlite3.connect(tmp_path / "home" / "ledger-1.sqlite") as ledger:
        assert ledger.execute("SELECT DISTINCT name FROM parts").fetchall() == [("library",)]
    uploads.clear()
    assert json.loads(tonearm("analyze", music, "--json").out) == json.loads(first.out)
    assert json.loads(tonearm("analyze", music / "ode.mp3", "--format", "spotify").out)["segments"]
    assert uploads == []
    own_server.client.post("/v1/movies", json={"title": "A change to the catalog"}).raise_for_status()
    revision = json.loads(tonearm("analyze", music / "ode.mp3", "--json").out)["identify"]["catalog_revision"]
    assert revision == own_server.client.get("/v1/catalog").json()["revision"]


def test_only_the_answer_of_a_changed_model_is_made_again(tonearm, music, client, own_server):
    track, _ = client.library.add(music / "ode.mp3", path=str(music / "ode.mp3"))
    old = {
        "audio": track.analysis.audio.model_dump(),
        "genre": {"genre": "old", "model": {"name": "default", "version": "0"}},
    }
    own_server.client.put(f"/v1/tracks/files/{track.sha256}", json={"change": {}, "answers": old}).raise_for_status()
    analysed = times_run(own_server, "_rhythm_and_form")
    assert "1 analysed" in tonearm("library", "add", music / "ode.mp3").err
    assert (client.library.track(track.id), times_run(own_server, "_rhythm_and_form")) == (track, analysed)


def test_filters_playlists_and_copies(tonearm, music, client):
    encode(music / "ode.flac", excerpt("ode-to-joy", 36, 12) / 2, title="Lossless", date="1824")
    tonearm("library", "add", music)
    tempo = next(client.library.tracks(q="lossless")).tempo
    found = rows(tonearm("library", "list", f"tempo={tempo - 1}..{tempo + 1}", "live=false", "--sort=-title"))
    assert [row["title"] for row in found] == ["Ode to Joy", "Lossless"]
    assert [row["title"] for row in rows(tonearm("library", "list", "year=1824", "loss"))] == ["Lossless"]
    assert len(rows(tonearm("library", "duplicates"))) == 2

    assert tonearm("library", "playlist", "--order", "mix", "--relative", "-o", music / "Set.m3u8").status == 0
    lines = (music / "Set.m3u8").read_text().splitlines()
    assert (lines[1], len(lines), "album/king.mp3" in lines) == ("#PLAYLIST:Set", 6, True)
    assert "No track matches" in tonearm("library", "playlist", "nothing", "-o", music / "Set.m3u8").err
    assert (music / "Set.m3u8").read_text().splitlines() == lines
    refusal = tonearm("library", "list", "colour=red")
    assert (refusal.status, refusal.out, "no parameter 'colour'" in refusal.err) == (1, "", True)


def test_similar_takes_a_file_inside_or_outside_the_library(tonearm, music, client, tmp_path):
    tonearm("library", "add", music)
    copy = encode(tmp_path / "copy.opus", excerpt("ode-to-joy", 36, 12))
    for seed in (music / "ode.mp3", copy):
        assert [row["path"] for row in rows(tonearm("library", "similar", seed))] == [str(music / "album" / "king.mp3")]
    assert client.library.count() == 2


def test_link_reports_what_stays_unmatched_and_edit_links_by_hand(tonearm, music, client, tmp_path):
    track, _ = client.library.add(music / "ode.mp3")
    table = tmp_path / "liked.csv"
    table.write_text(
        f"Track URI,Track Name,Artist Name(s)\n{'a' * 22},Ode to Joy,{track.artist}\n{'b' * 22},Else,Nobody\n"
    )
    assert rows(tonearm("library", "link", table)) == [
        {"row": "3", "title": "Else", "artist": "Nobody", "reason": "not_found"}
    ]
    assert client.library.track(track.id).spotify_id == "a" * 22
    edited = tonearm("library", "edit", music / "ode.mp3", "--spotify-id", f"spotify:track:{'c' * 22}")
    assert json.loads(edited.out)["spotify_id"] == "c" * 22


def test_the_library_needs_no_server(command, music, database_url, monkeypatch):
    monkeypatch.setenv("TONEARM_DATABASE_URL", database_url)
    assert "1 analysed" in command("library", "add", music / "ode.mp3").err
    assert [row["title"] for row in rows(command("library", "list"))] == ["Ode to Joy"]
    assert "1 done before" in command("analyze", music / "ode.mp3", music / "ode.mp3", "--include", "segments").err
