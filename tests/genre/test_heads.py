import subprocess

import numpy as np
import pytest

from tests.genre.sounds import house, noise, sample
from tonearm_genre.features import FeatureExtractor
from tonearm_genre.patches import RATE
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.contract.genre import EMBEDDING_SIZE, FEATURES
from tonearm_shared.training.codecs import round_trip

WORDS = "The train to the coast leaves at nine, and the next one, which stops at every village, an hour later. " * 2


def values(answers):
    return [getattr(answers.features, name) for name in FEATURES]


def test_house_is_for_dancing_and_slow_strings_are_calm_and_acoustic(ask):
    club, canon = ask(house(12)).features, ask(sample("canon", 0, 15)).features
    assert club.danceability > 0.6 > 0.4 > canon.danceability
    assert club.energy > 0.5 > 0.35 > canon.energy
    assert canon.acousticness > 0.6 > 0.3 > club.acousticness
    assert min(club.instrumentalness, canon.instrumentalness) > 0.5
    assert canon.moods["sad"] + canon.moods["relaxed"] > 0.8
    assert sum(club.moods.values()) == pytest.approx(1, abs=1e-3)


def test_speech_gets_its_speechiness_and_nothing_else(ask, tmp_path):
    subprocess.run(["espeak-ng", "-w", tmp_path / "words.wav", WORDS], check=True)
    answers = ask(load_samples(tmp_path / "words.wav", RATE))
    *of_music, speechiness = values(answers)
    assert speechiness > 0.66
    assert (of_music, answers.features.moods, answers.features.reason) == ([None] * 5, {}, "not_music")
    assert (answers.embedding.vector, answers.embedding.reason) == ([], "not_music")


def test_noise_is_not_speech_and_silence_has_no_values(ask):
    assert ask(noise(6)).features.speechiness < 0.2
    silence = ask(np.zeros(5 * RATE, np.float32))
    assert (values(silence), silence.features.reason) == ([None] * 6, "silent")


def test_level_and_codec_hardly_move_the_features(ask):
    song = sample("ode-to-joy", 0, 24)
    clean = values(ask(song))
    assert values(ask(song / 10)) == pytest.approx(clean, abs=0.002)
    assert values(ask(round_trip(song, RATE, "mp3", 32_000))) == pytest.approx(clean, abs=0.05)


def test_music_of_one_kind_has_the_nearest_vectors(ask, strings):
    sounds = house(9, 124), house(9, 130), strings, sample("canon", 0, 15)
    vectors = np.array([ask(sound, ["embedding"]).embedding.vector for sound in sounds])
    assert vectors.shape == (4, EMBEDDING_SIZE)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-4)
    assert list((vectors @ vectors.T - np.eye(4)).argmax(axis=1)) == [1, 0, 3, 2]


def test_all_three_answers_come_from_one_pass_and_equal_those_asked_alone(ask, strings, monkeypatch):
    alone, calls, extract = ask(strings, ["features"]), [], FeatureExtractor.extract
    monkeypatch.setattr(FeatureExtractor, "extract", lambda *arguments: calls.append(1) or extract(*arguments))
    assert ask(strings).features == alone.features
    assert (len(calls), alone.genre) == (1, None)
