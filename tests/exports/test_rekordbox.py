from xml.etree import ElementTree

import numpy as np
import pytest

from tonearm_shared.contract.segments import Section
from tonearm_shared.exports import COLLECTIONS, export
from tonearm_shared.exports.cues import cues


def track(analysis, location="/music/a.mp3"):
    return ElementTree.fromstring(export(analysis, "rekordbox", location).encode()).find("COLLECTION/TRACK")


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
    assert cues == [("A", "0.750", "-1"), ("A", "0.750", "0"), ("B chorus", "6.750", "-1"), ("B chorus", "6.750", "1")]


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
    root = ElementTree.fromstring(
        COLLECTIONS["rekordbox"](iter([("/a.mp3", waltz), ("/b.mp3", silence)]), "Set").encode()
    )
    _, quiet = root.find("COLLECTION")
    playlist = root.find("PLAYLISTS/NODE/NODE")
    assert playlist.get("Name") == "Set"
    assert root.find("COLLECTION").get("Entries") == playlist.get("Entries") == "2"
    assert [entry.get("Key") for entry in playlist] == ["1", quiet.get("TrackID")]
    assert (len(quiet), quiet.get("AverageBpm"), quiet.get("Tonality")) == (0, None, None)


def test_hot_cues_start_on_the_first_downbeat_and_reach_the_outro(waltz):
    form = "silence intro intro intro verse verse verse drop drop breakdown verse verse drop verse outro silence"
    sections = [
        Section(start=16 * at, end=16 * at + 16, label=name[0].upper(), confidence=0.8, function="intro").model_copy(
            update={"function": name}
        )
        for at, name in enumerate(form.split())
    ]
    found = cues(
        waltz.segments.model_copy(update={"sections": sections, "downbeats": np.arange(16.5, 240, 2).tolist()})
    )
    hot = {cue.start: cue.pad for cue in found if cue.pad is not None}
    assert len(found) == 14
    assert list(hot.values()) == list(range(8))
    assert (hot[16.5], hot[224.5]) == (0, 7)
    assert {112.5, 144.5, 192.5} <= set(hot)  # both drops and the breakdown
