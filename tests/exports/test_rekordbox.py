from xml.etree import ElementTree

import numpy as np
import pytest

from tonearm_shared.exports import export, rekordbox_collection
from tonearm_shared.exports.grid import TOLERANCE_SECONDS, beat_grid


def track(analysis, location="/music/a.mp3"):
    return ElementTree.fromstring(export(analysis, "rekordbox", location).encode()).find("COLLECTION/TRACK")


def in_four(beats):
    return [index % 4 + 1 for index in range(len(beats))]


def played(markers, end):
    """The beats that a player draws from the markers."""
    stops = [marker.time for marker in markers[1:]] + [end]
    return np.concatenate([np.arange(m.time, stop - 0.1, 60 / m.bpm) for m, stop in zip(markers, stops, strict=True)])


def test_a_track_has_its_grid_key_and_cues(waltz):
    found = track(waltz)
    assert found.attrib == {
        **{"TrackID": "1", "Name": 'Tom & "Jerry" <3', "Artist": "Sơn Tùng", "Genre": "jazz", "TotalTime": "12"},
        **{"SampleRate": "44100", "AverageBpm": "120.00", "Tonality": "F#m"},
        "Location": "file://localhost/music/a.mp3",
    }
    assert [marker.attrib for marker in found.iter("TEMPO")] == [
        {"Inizio": "0.250", "Bpm": "120.00", "Metro": "3/4", "Battito": "3"}
    ]
    cues = [(cue.get("Name"), cue.get("Start"), cue.get("Num")) for cue in found.iter("POSITION_MARK")]
    assert cues == [("A", "0.000", "-1"), ("A", "0.000", "0"), ("B chorus", "6.750", "-1"), ("B chorus", "6.750", "1")]


@pytest.mark.parametrize(
    ("location", "url"),
    [
        ("/Users/dj/Café #1 & 100%.mp3", "file://localhost/Users/dj/Caf%C3%A9%20%231%20%26%20100%25.mp3"),
        (r"C:\My Music\a.wav", "file://localhost/C:/My%20Music/a.wav"),
        (r"\\nas\music\a.wav", "file://localhost//nas/music/a.wav"),
        ("/latin/caf\udce9\x01.mp3", "file://localhost/latin/caf%E9%01.mp3"),
    ],
)
def test_locations_are_file_urls(waltz, location, url):
    waltz.audio.tags.title = None  # so that the file's name is the track's
    assert track(waltz, location).get("Location") == url


def test_a_collection_lists_every_track_in_its_playlist(waltz, silence):
    root = ElementTree.fromstring(rekordbox_collection(iter([("/a.mp3", waltz), ("/b.mp3", silence)])).encode())
    _, quiet = root.find("COLLECTION")
    playlist = root.find("PLAYLISTS/NODE/NODE")
    assert root.find("COLLECTION").get("Entries") == playlist.get("Entries") == "2"
    assert [entry.get("Key") for entry in playlist] == ["1", quiet.get("TrackID")]
    assert (len(quiet), quiet.get("AverageBpm"), quiet.get("Tonality")) == (0, None, None)


def test_a_sequenced_track_gets_one_tempo_despite_jitter_and_a_breakdown():
    beats = np.round(0.31 + np.arange(640) * 60 / 127.35, 2)
    beats[300:330] += 0.12
    [marker] = beat_grid(beats.tolist(), in_four(beats), 4)
    assert marker == (pytest.approx(0.31, abs=0.003), 127.35, 1)


def test_the_grid_follows_a_band_that_speeds_up():
    beats = np.cumsum(60 / np.linspace(100, 130, 400))
    markers = beat_grid(beats.tolist(), in_four(beats), 4)
    assert len(markers) < 40
    assert played(markers, beats[-1] + 0.2) == pytest.approx(beats, abs=TOLERANCE_SECONDS)


def test_the_count_starts_again_after_a_short_bar():
    positions = [1, 2, 3, 4] * 8 + [1, 2] + [1, 2, 3, 4] * 8
    assert beat_grid([beat / 2 for beat in range(66)], positions, 4) == [(0, 120, 1), (17, 120, 1)]


def test_a_pause_is_not_one_slow_beat():
    beats = [beat / 2 + 10.2 * (beat >= 16) for beat in range(32)]
    assert beat_grid(beats, in_four(beats), 4) == [(0, 120, 1), (18.2, 120, 1)]
