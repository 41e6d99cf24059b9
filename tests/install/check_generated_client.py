"""A client that openapi-python-client makes from /openapi.json, on every route and export format."""

import importlib
import io
import sys
import zipfile
from collections import Counter
from typing import get_type_hints

import pytest

from tests.deploy.commands import TIMEOUTS, output
from tests.processes import Server, eventually
from tonearm_shared.samples import SAMPLES

# It runs apart, since it asks for other versions of ruff and typer than the project does.
GENERATOR = (sys.executable, "-m", "uv", "tool", "run", "openapi-python-client==0.29.1")
SCAN_FORMATS = ("csv", "xlsx", "cue", "tracklist")


class Generated:
    """`call("read_song", 7)` calls an operation by its id. A `body` is the fields of its type."""

    def __init__(self, url, document):
        self.client = importlib.import_module("generated").Client(url, raise_on_unexpected_status=True)
        operations = [operation for item in document["paths"].values() for operation in item.values()]
        assert max(Counter(operation["operationId"] for operation in operations).values()) == 1
        self.tags = {operation["operationId"]: operation["tags"][0] for operation in operations}
        self.uncalled = set(self.tags)

    def function(self, name):
        return importlib.import_module(f"generated.api.{self.tags[name]}.{name}").sync_detailed

    def formats(self, name):
        return list(get_type_hints(self.function(name))["format_"])

    def call(self, name, *arguments, body=None, audio=None, **options):
        if body or audio:
            kind = get_type_hints(self.function(name))["body"]
            kind = getattr(kind, "__args__", [kind])[0]
            if audio:
                file = importlib.import_module("generated.types").File(io.BytesIO(audio), "song.mp3")
                options["body"] = kind(audio=file, **body or {})
            else:
                options["body"] = kind.from_dict(body)
        reply = self.function(name)(*arguments, client=self.client, **options)
        assert reply.status_code < 300, (name, reply.content)
        self.uncalled.discard(name)
        return reply.parsed


@pytest.fixture
def api(tmp_path, monkeypatch):
    with Server() as server:
        (path := tmp_path / "openapi.json").write_bytes((reply := server.client.get("/openapi.json")).content)
        output(*GENERATOR, "generate", "--path", path, "--meta=none", f"--output-path={tmp_path}/generated", **TIMEOUTS)
        monkeypatch.syspath_prepend(tmp_path)
        yield Generated(server.url, reply.json())


def use_the_catalog(call, ode, canon):
    song, other = call("enrol_song", audio=ode).id, call("enrol_song", audio=canon).id
    assert call("change_song", song, body={"title": "Freude"}).title == call("read_song", song).title == "Freude"
    assert [found.id for found in call("search_songs", q="freude").items] == [song]
    kept, second = call("merge_songs", song, body={"songs": [other]}).recordings
    other = call("split_song", song, body={"recordings": [second.id], "title": "Canon"}).items[1].id
    call("delete_recording", other, second.id)
    call("delete_song", other)
    assert [recording.id for recording in call("read_song", song).recordings] == [kept.id]

    film = call("add_movie", body={"title": "Sintel", "year": 2010}).id
    assert call("change_movie", film, body={"director": "Colin Levy"}).director == "Colin Levy"
    call("link_song", film, song)
    assert (call("read_link", film, song).id, call("search_movies", q="sintel").items[0].id) == (song, film)
    assert call("get_songs", body={"songName": "freude"}).movies[0][0] == "Sintel"
    call("unlink_song", film, song)
    assert call("read_movie", film).songs == []
    call("delete_movie", film)
    call("delete_starter")
    assert call("import_catalog", body={"tracks": [{"song": "Freude", "film": "Elephants Dream"}]}).links_added == 1
    assert "Elephants Dream" in call("export_catalog")
    assert "Elephants Dream" in [film[1] for film in call("get_movies").songs]
    assert call("read_catalog").recordings == 1
    assert call("post_audio", audio=bytes(200_000)).song_name == "No Song Found"


def use_the_analyses(call, ode):
    analysis = call("analyze", audio=ode)
    assert (round(analysis.segments.tempo), analysis.identify.matches[0].song.title) == (120, "Freude")
    for name in ("genre", "features", "segments", "liveness"):
        assert call(name, audio=ode) == getattr(analysis, name)
    assert call("identify", audio=ode).matches[0].song.title == call("scan", audio=ode).cues[0].song.title == "Freude"
    assert call("rank_releases", body={"tracks": [{"title": "One", "artist_name": "Drake"}]}).tracks[0].known_artist
    assert call("outliers", body={"tracks": [{"name": "Encore - Live", "liveness": 0.9}]}).tracks[0].title_live


def use_the_exports(api, ode):
    call, jobs = api.call, {}
    for kind in ("analyze", "scan"):
        jobs[kind] = call("create_job", audio=ode, body={"kind": kind}).id
    assert round(eventually(lambda: call("read_job", jobs["analyze"]).result).segments.tempo) == 120
    assert eventually(lambda: call("read_job", jobs["scan"]).result).cues[0].song.title == "Freude"
    for name in api.formats("export"):
        data = call("export", audio=ode, format_=name).payload.read()
        kept = call("export_job", jobs["scan" if name in SCAN_FORMATS else "analyze"], format_=name).payload.read()
        assert min(len(data), len(kept)) > 20
        assert zipfile.is_zipfile(io.BytesIO(data)) == zipfile.is_zipfile(io.BytesIO(kept)) == (name == "xlsx")
    call("delete_job", jobs["scan"])
    assert [job.id for job in call("list_jobs", id=list(jobs.values())).items] == [jobs["analyze"]]


def use_the_library(api, ode, canon):
    call = api.call
    first = call("add_track", audio=ode, body={"path": "/music/ode.mp3"}).id
    second = call("add_track", audio=canon, body={"path": "/music/canon.mp3"}).id
    call("change_track", first, body={"isrc": "NLA010000001"})
    row = {"id": "4uLU6hMCjMI75M1A2tKUQC", "name": "Ode to Joy", "isrc": "NLA010000001"}
    call("link_tracks", body={"tracks": [row]})
    assert call("read_track", first).spotify_id == row["id"]
    assert call("count_tracks").tracks == len(call("list_tracks").items) == 2
    assert call("list_similar", first).items[0].id == call("find_similar", audio=ode).items[0].id == second
    for name in api.formats("export_tracks"):
        assert b"canon.mp3" in call("export_tracks", format_=name).payload.read()
        assert b"canon.mp3" in call("export_similar", first, format_=name).payload.read()
    call("add_track_path", first, body={"path": "/copy/ode.mp3"})
    assert len(call("list_duplicates").items) == 1
    call("remove_track_path", first, path="/copy/ode.mp3")
    call("delete_track", first)


def test_every_route_and_export_format_works(api):
    ode, canon = (SAMPLES[name].path.read_bytes() for name in ("ode-to-joy", "canon"))
    use_the_catalog(api.call, ode, canon)
    use_the_analyses(api.call, ode)
    use_the_exports(api, ode)
    use_the_library(api, ode, canon)
    assert (api.call("health")["status"], api.call("ready")["status"]) == ("ok", "ready")
    assert "tonearm_request_seconds" in api.call("metrics")
    assert api.call("models").models["hits"][0].licence
    assert api.uncalled == set()
