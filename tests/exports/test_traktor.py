import pytest
from traktor_nml_utils import TraktorCollection

from tonearm_shared.contract.segments import GridEntry
from tonearm_shared.exports import COLLECTIONS


@pytest.fixture
def read(tmp_path):
    def write_and_read(*tracks):
        (path := tmp_path / "set.nml").write_text(COLLECTIONS["traktor"](iter(tracks)), "utf-8")
        return TraktorCollection(path).nml

    return write_and_read


def test_a_track_has_its_key_tempo_grid_and_cues_in_milliseconds(read, waltz):
    waltz.segments.grid.append(GridEntry(start=6.75, bpm=121.5, beat=1))
    (entry,) = read(("/music/a.mp3", waltz)).collection.entry
    assert (entry.title, entry.artist, entry.info.genre) == ('Tom & "Jerry" <3', "Sơn Tùng", "jazz")
    assert (entry.tempo.bpm, entry.musical_key.value_attribute, entry.info.key) == (120, 18, "F#m")
    assert [(cue.start, cue.grid.bpm) for cue in entry.cue_v2 if cue.type == 4] == [(750, 120), (6750, 121.5)]
    assert [(c.name, c.start, c.hotcue) for c in entry.cue_v2 if c.type == 0] == [("A", 750, 0), ("B chorus", 6750, 1)]


@pytest.mark.parametrize(
    ("location", "volume", "folders"),
    [
        ("/Users/dj/Café & co/a.mp3", "Macintosh HD", "/:Users/:dj/:Café & co/:"),
        ("/Volumes/USB/a.mp3", "USB", "/:"),
        (r"D:\My Music\a.mp3", "D:", "/:My Music/:"),
        (r"\\nas\music\house\a.mp3", r"\\nas\music", "/:house/:"),
        ("a.mp3", "", "/:"),
    ],
)
def test_the_playlist_names_each_track_by_its_volume_and_folders(read, silence, location, volume, folders):
    document = read((location, silence))
    found = document.collection.entry[0].location
    assert (found.volume, found.dir, found.file) == (volume, folders, "a.mp3")
    (listed,) = document.playlists.node.subnodes.node[0].playlist.entry
    assert listed.primarykey.key == f"{volume}{folders}a.mp3"
