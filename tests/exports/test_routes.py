import csv
import io
from fractions import Fraction
from itertools import takewhile

import av
import jams
import numpy as np
import pytest
from pyrekordbox import RekordboxXml
from traktor_nml_utils import TraktorCollection

from tests.processes import eventually
from tonearm_shared.samples import SAMPLES

SONG = SAMPLES["ode-to-joy"]


def test_a_real_analysis_is_valid_jams(server):
    reply = server.upload("/v1/analyze?format=jams", SONG.path)
    document = jams.load(io.StringIO(reply.text), strict=True)
    values = {layer.sandbox.name: layer.data[0].value for layer in document.annotations}
    assert (values["tempo"], values["key"]) == (pytest.approx(SONG.tempo, abs=0.1), "D:major")
    assert {"tags", "genre probabilities", "loudness", "grid"} <= set(values)
    whole, sandbox = server.upload("/v1/analyze", SONG.path).json(), reply.json()["sandbox"]
    assert sandbox == {name: part for name, part in whole.items() if part is not None}
    assert sandbox["identify"]["reason"] is None


def test_both_routes_give_the_same_labels(server):
    labels = server.upload("/v1/segments?format=lab", SONG.path)
    assert labels.headers["content-type"] == "text/plain; charset=utf-8"
    assert any(abs(float(line.split()[0]) - 32) < 1 for line in labels.text.splitlines())
    assert server.upload("/v1/analyze?format=lab", SONG.path).text == labels.text


def test_pyrekordbox_reads_one_tempo_and_the_file_name(server, tmp_path):
    (path := tmp_path / "song.xml").write_bytes(server.upload("/v1/segments?format=rekordbox", SONG.path).content)
    track = RekordboxXml(path).get_track(0)
    assert (track.Location, track.Tonality, track.AverageBpm) == ("ode-to-joy.mp3", "D", SONG.tempo)
    assert [(marker.Bpm, marker.Metro, marker.Battito) for marker in track.tempos] == [(SONG.tempo, "4/4", 1)]
    assert [mark.Start for mark in track.marks if mark.Num == 0] == [track.tempos[0].Inizio]


def test_traktor_has_one_grid_marker_under_the_first_hot_cue(server, tmp_path):
    (path := tmp_path / "song.nml").write_bytes(server.upload("/v1/segments?format=traktor", SONG.path).content)
    marker, first, *others = TraktorCollection(path).nml.collection.entry[0].cue_v2
    assert (marker.grid.bpm, marker.start, first.hotcue) == (SONG.tempo, first.start, 0)
    assert not any(cue.grid for cue in others)


def test_spotify_has_the_track_and_its_bars(server):
    found = server.upload("/v1/segments?format=spotify", SONG.path).json()
    assert (found["track"]["key"], found["track"]["mode"], found["track"]["time_signature"]) == (2, 1, 4)
    assert found["bars"][4]["duration"] == pytest.approx(2, abs=0.05)


def test_audio_features_join_three_answers(server):
    found = server.upload("/v1/features?format=audio-features", SONG.path).json()
    assert (found["key"], found["mode"], found["tempo"]) == (2, 1, pytest.approx(SONG.tempo, abs=0.5))
    assert found["energy"] == server.upload("/v1/analyze?include=features", SONG.path).json()["features"]["energy"]
    assert 0.1 <= found["liveness"] < 0.8


@pytest.mark.parametrize(("query", "cause"), [("format=midi", "jams"), ("format=lab&include=genre", "segments")])
def test_a_format_that_cannot_be_made_is_refused(server, query, cause):
    refusal = server.upload(f"/v1/analyze?{query}", SONG.path)
    assert refusal.status_code == 422
    assert cause in refusal.json()["detail"]


def test_a_scan_and_its_job_give_the_cue_sheet_in_the_videos_timecode(server, tmp_path):
    with av.open(str(film := tmp_path / "film.mov"), "w") as video, av.open(str(SONG.path)) as sound:
        video.metadata["timecode"] = "00:59:58;00"
        picture = video.add_stream("mpeg4", Fraction(30000, 1001), width=16, height=16)
        audio = video.add_stream("pcm_s16le", 22050, layout="mono")
        for _ in range(30):
            video.mux(picture.encode(av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))))
        for frame in takewhile(lambda frame: frame.time < 12, sound.decode(audio=0)):
            frame.pts = None
            video.mux(audio.encode(frame))
        video.mux(picture.encode(None) + audio.encode(None))
    song = server.upload("/v1/songs", SONG.path).json()
    server.client.patch(f"/v1/songs/{song['id']}", json={"publisher": "Schott"})
    try:
        reply = server.upload("/v1/identify/scan?format=csv", film)
        (row,) = csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig")))
        assert (row["title"], row["publisher"], row["timebase"]) == (SONG.title, "Schott", "29.97 fps drop-frame")
        assert (row["in"][:7], row["out"][:6]) == ("00:59:5", "01:00:")
        assert 'FILE "film.mov"' in server.upload("/v1/export?format=cue", film).text
        job = server.upload("/v1/jobs", film, kind="scan").headers["location"]
        eventually(lambda: server.client.get(job).json()["result"])
        server.client.patch(f"/v1/songs/{song['id']}", json={"publisher": "Peters"})
        assert server.client.get(f"{job}?format=csv").content == reply.content.replace(b"Schott", b"Peters")
    finally:
        server.client.delete(f"/v1/songs/{song['id']}")
    assert server.client.get(f"{job}?format=csv").content == reply.content
    assert ",10:00:0" in server.client.get(f"{job}/export?format=csv&timecode=10:00:00:00").text
    assert server.client.get(f"{job}/export?format=xlsx").content[:2] == b"PK"
    assert server.client.get(f"{job}/export?format=csv&timecode=soon").status_code == 422
