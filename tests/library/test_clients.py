"""Other people's programs, on a gateway whose library is a process of its own."""

import os
import subprocess
import sys

import pytest
import spotipy
import tekore

from tests.processes import Server, environment
from tonearm_shared.samples import SAMPLES

pytestmark = pytest.mark.filterwarnings("ignore:.*deprecated", "error::tekore.model.UnknownModelAttributeWarning")

ODE, CANON = SAMPLES["ode-to-joy"], SAMPLES["canon"]
ODE_ID, UNKNOWN_ID = "4uLU6hMCjMI75M1A2tKUQC", "0" * 22
WRITER = {"Authorization": "Bearer write"}


@pytest.fixture(scope="module")
async def stack(new_database):
    shared = {"database_url": await new_database(), "service_token": "token"}
    with (
        Server("library", **shared) as library,
        Server(library_url=library.url, api_keys="write", read_keys="read", **shared) as server,
    ):
        server.upload("/v1/tracks", ODE.path, WRITER, spotify_id=ODE_ID).raise_for_status()
        server.canon_id = str(server.upload("/v1/tracks", CANON.path, WRITER).raise_for_status().json()["id"])
        yield server


def test_a_file_is_kept_once_and_only_with_a_write_key(stack):
    again = stack.upload("/v1/tracks", ODE.path, WRITER, title="Renamed")
    assert (again.status_code, again.json()["title"], again.json()["spotify_id"]) == (200, "Renamed", ODE_ID)
    assert again.json()["analysis"]["segments"] == stack.upload("/v1/segments", ODE.path, WRITER).json()
    reader = {"Authorization": "Bearer read"}
    assert stack.upload("/v1/tracks", ODE.path, reader).status_code == 403
    assert stack.client.delete(again.headers["location"], headers=reader).status_code == 403
    assert [track["title"] for track in stack.upload("/v1/similar", ODE.path, reader).json()["items"]] == [CANON.title]
    assert "spotify_id" in stack.upload("/v1/tracks", ODE.path, WRITER, spotify_id="short").json()["detail"]


def test_spotipy_runs_with_another_prefix(stack):
    spotify = spotipy.Spotify(auth="read")
    spotify.prefix = f"{stack.url}/spotify/v1/"
    ode, unknown, canon = spotify.audio_features([f"spotify:track:{ODE_ID}", UNKNOWN_ID, stack.canon_id])
    assert (ode["id"], ode["key"], ode["mode"], unknown, canon["id"]) == (ODE_ID, 2, 1, None, stack.canon_id)
    assert ode["tempo"] == pytest.approx(ODE.tempo, rel=0.01)
    assert spotify.audio_analysis(ODE_ID) == stack.upload("/v1/segments?format=spotify", ODE.path, WRITER).json()
    assert [track["name"] for track in spotify.recommendations(seed_tracks=[ODE_ID])["tracks"]] == [CANON.title]
    with pytest.raises(spotipy.SpotifyException, match="analysis not found"):
        spotify.audio_analysis(UNKNOWN_ID)


def test_tekore_parses_every_object_and_error(stack):
    class Redirected(tekore.SyncSender):
        def send(self, request):
            request.url = request.url.replace("https://api.spotify.com/", f"{stack.url}/spotify/")
            return super().send(request)

    spotify = tekore.Spotify("read", sender=Redirected())
    assert spotify.tracks_audio_features([ODE_ID, UNKNOWN_ID]) == [spotify.track_audio_features(ODE_ID), None]
    analysis = spotify.track_audio_analysis(ODE_ID)
    assert sum(segment.duration for segment in analysis.segments) == pytest.approx(analysis.track["duration"])
    assert len(analysis.tatums) == 2 * len(analysis.beats)
    (track,) = spotify.recommendations(track_ids=[ODE_ID], target_energy=0.2, max_tempo=400).tracks
    assert (track.id, track.artists[0].name) == (stack.canon_id, CANON.artist)
    with pytest.raises(tekore.BadRequest, match="limit"):
        spotify.recommendations(track_ids=[ODE_ID], limit=101)
    with spotify.token_as("wrong"), pytest.raises(tekore.Unauthorised, match="not known"):
        spotify.track_audio_features(ODE_ID)


def test_beets_stores_fields_that_its_queries_find(stack, tmp_path):
    (tmp_path / "config.yaml").write_text(
        f"plugins: tonearm\ndirectory: {tmp_path}/music\ntonearm: {{url: '{stack.url}', api_key: read}}\n"
    )

    def beet(*arguments):
        settings = environment(home=tmp_path / "home") | {"BEETSDIR": os.fspath(tmp_path)}
        done = subprocess.run([sys.executable, "-m", "beets", *arguments], env=settings, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    beet("import", "--noautotag", "--singletons", ODE.path, CANON.path)
    beet("tonearm")
    tempo = f"tonearm_tempo:{ODE.tempo - 1}..{ODE.tempo + 1}"
    assert beet("ls", "-f", "$title $tonearm_camelot", tempo, "tonearm_live:false") == f"{ODE.title} 10B\n"
