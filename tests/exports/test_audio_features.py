import pytest
import tekore

from tests.exports.conftest import MODEL
from tests.exports.test_formats import layers
from tonearm_shared.contract.genre import FEATURES, FeaturesResult
from tonearm_shared.exports.audio_features import audio_features


@pytest.fixture
def felt(waltz):
    values = dict(zip(FEATURES, (0.6, 0.5, 0.4, 0.3, 0.2, 0.1), strict=True))
    waltz.features = FeaturesResult(**values, moods={"sad": 0.75, "relaxed": 0.25}, mood="sad", model=MODEL)
    return waltz


def test_a_spotify_client_parses_the_whole_object(felt):
    found = tekore.model.AudioFeatures(**audio_features(felt))
    assert (found.danceability, found.speechiness, found.liveness) == (0.6, 0.1, 0.275)
    assert (found.key, found.mode, found.tempo, found.time_signature, found.loudness) == (6, 0, 120, 3, -9.1)
    assert (found.duration_ms, found.uri) == (12000, "spotify:track:" + "0" * 22)


def test_a_live_track_passes_spotifys_threshold(felt):
    felt.liveness.live, felt.liveness.probability = True, 0.5
    assert audio_features(felt)["liveness"] == 0.9


def test_silence_gets_spotifys_values_for_nothing(silence):
    found = tekore.model.AudioFeatures(**audio_features(silence))
    assert (found.energy, found.key, found.tempo, found.loudness) == (0, -1, 0, -60)


def test_jams_holds_features_moods_and_the_subgenre(felt):
    felt.genre.subgenre, felt.genre.subgenres = "house", {"house": 0.8}
    found = layers(felt)[1]
    assert found["features"][1] == (0, 12, "energy", 0.5)
    assert found["moods"] == [(0, 12, "sad", 0.75), (0, 12, "relaxed", 0.25)]
    assert found["subgenre"] == [(0, 12, "house", 0.8)]
