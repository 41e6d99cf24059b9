import pytest

from tonearm_shared.tables import InvalidTable, read_table
from tonearm_shared.tables.header import EXPORTIFY_HEADERS
from tonearm_shared.tables.spotify import ALBUM, ARTISTS, FEATURE_COLUMNS, ID, ISRC, NAME, SECONDS, audio_features

COLUMNS = (ID, NAME, ARTISTS, ALBUM, ISRC, *FEATURE_COLUMNS, SECONDS)
ROW = "spotify:track:1,Encore,Lotus,Harbour,2001-02-03,372000,X1,0.1,0.2,3,-4.5,1,0.5,0.6,0.7,0.8,0.9,117.5,4"
TRACK = {
    "id": "spotify:track:1", "name": "Encore", "artists": "Lotus", "album": "Harbour", "duration_ms": 372000,
    "isrc": "X1", "danceability": 0.1, "energy": 0.2, "key": "3", "loudness": -4.5, "mode": 1, "speechiness": 0.5,
    "acousticness": 0.6, "instrumentalness": 0.7, "liveness": 0.8, "valence": 0.9, "tempo": 117.5, "duration": None,
}  # fmt: skip


def read(text):
    return read_table(text.encode(), COLUMNS, 10)


@pytest.mark.parametrize("header", EXPORTIFY_HEADERS.read_text("utf-8").splitlines(), ids=lambda line: line[:30])
def test_each_of_exportifys_languages_gives_the_same_track(header):
    assert read(f"{header}\n{ROW}\n").rows() == [TRACK]


def test_a_word_of_another_language_means_nothing_in_an_english_header():
    assert read("Track Name,Liveness,Volume\nA,0.5,Greatest Hits II\n").unread == ("Volume",)


def test_a_key_may_be_a_pitch_class_or_a_name():
    features = audio_features(read("key,mode\n5,0\nC#,Major\nF# minor,\nA# major,\n11A,\n-1,\nn/a,1\n"))
    assert features["key"] == [5, 1, 6, 10, 6, -1, None]
    assert features["mode"] == [0, 1, 0, 1, 0, None, 1]
    with pytest.raises(InvalidTable, match='Row 2, key: "12"'):
        audio_features(read("key\n12\n"))


def test_only_an_analysis_has_its_duration_in_seconds():
    assert audio_features(read("path,duration,energy\na.mp3,225.5,1\n"))["duration_ms"] == [225_500]
    assert audio_features(read("duration,energy\n225500,1\n"))["duration_ms"] == [None]
