import io
from xml.etree import ElementTree

import jams
import pytest

from tonearm_shared.samples import SAMPLES

SONG = SAMPLES["ode-to-joy"]


def test_a_real_analysis_is_valid_jams(server):
    document = jams.load(io.StringIO(server.upload("/v1/analyze?format=jams", SONG.path).text), strict=True)
    values = {layer.sandbox.name: layer.data[0].value for layer in document.annotations}
    assert (values["tempo"], values["key"]) == (pytest.approx(SONG.tempo, abs=0.1), "D:major")
    assert "tags" in values


def test_both_routes_give_the_same_labels(server):
    labels = server.upload("/v1/segments?format=lab", SONG.path)
    assert labels.headers["content-type"] == "text/plain; charset=utf-8"
    assert any(abs(float(line.split()[0]) - 32) < 1 for line in labels.text.splitlines())
    assert server.upload("/v1/analyze?format=lab", SONG.path).text == labels.text


def test_rekordbox_gets_one_tempo_and_falls_back_on_the_file_name(server):
    track = ElementTree.fromstring(server.upload("/v1/segments?format=rekordbox", SONG.path).content).find("*/TRACK")
    assert (track.get("Location"), track.get("Tonality")) == ("file://localhost/ode-to-joy.mp3", "D")
    assert [float(marker.get("Bpm")) for marker in track.iter("TEMPO")] == [pytest.approx(SONG.tempo, abs=0.05)]


def test_spotify_has_the_track_and_its_bars(server):
    found = server.upload("/v1/segments?format=spotify", SONG.path).json()
    assert (found["track"]["key"], found["track"]["mode"], found["track"]["time_signature"]) == (2, 1, 4)
    assert found["bars"][4]["duration"] == pytest.approx(2, abs=0.05)


@pytest.mark.parametrize(("query", "cause"), [("format=midi", "jams"), ("format=lab&include=genre", "segments")])
def test_a_format_that_cannot_be_made_is_refused(server, query, cause):
    refusal = server.upload(f"/v1/analyze?{query}", SONG.path)
    assert refusal.status_code == 422
    assert cause in refusal.json()["detail"]
