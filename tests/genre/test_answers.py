import numpy as np
import pytest

from tests.genre.sounds import house, noise, sample
from tonearm_genre.patches import RATE


def test_silence_has_no_genre(classify):
    answer = classify(np.zeros(10 * RATE, np.float32))
    assert (answer.genre, answer.reason, answer.probabilities, answer.timeline) == (None, "silent", {}, [])


def test_a_second_is_too_short_but_two_are_heard(classify, strings):
    assert classify(strings[:RATE]).reason == "too_short"
    assert len(classify(strings[5 * RATE : 7 * RATE]).probabilities) == 15


@pytest.mark.parametrize("slope", [0, 1, 2])
def test_noise_is_not_music(classify, slope):
    answer = classify(noise(9, slope))
    assert (answer.genre, answer.reason, answer.tags) == (None, "not_music", {})


@pytest.mark.parametrize("name", ["ode-to-joy", "mountain-king", "canon"])
def test_a_short_excerpt_of_music_is_music(classify, name):
    assert classify(sample(name, 4, 10)).reason in (None, "uncertain")


def test_a_house_track_is_electronic_and_four_to_the_floor(classify):
    answer = classify(house(12))
    assert (answer.genre, answer.style) == ("electronic", "electronic")
    assert next(iter(answer.subgenres)) in ("house", "techno")
    assert sum(answer.subgenres.values()) == pytest.approx(1, abs=1e-3)


def test_an_orchestra_has_strings_and_is_not_tagged_jazz(classify):
    answer = classify(sample("canon"))
    assert (answer.genre, answer.subgenre, answer.style) == ("classical", None, None)
    assert {"classical", "strings"} <= set(answer.tags)
    assert not {"jazz", "voice", "drums"} & set(answer.tags)


def test_level_and_offset_change_nothing(classify, strings):
    assert classify(strings / 100 + 0.1).probabilities == pytest.approx(classify(strings).probabilities, abs=1e-3)


def test_silence_around_the_music_changes_little(classify, strings):
    padded = np.pad(strings, (9 * RATE, 15 * RATE))
    assert classify(padded).probabilities == pytest.approx(classify(strings).probabilities, abs=0.02)


def test_the_timeline_follows_a_recording_that_changes(classify):
    parts = [np.tile(sample("canon", 0, 30), 2), np.zeros(30 * RATE, np.float32), house(60), noise(30)]
    answer = classify(np.concatenate(parts))
    assert [(span.start, span.end) for span in answer.timeline] == [(at, at + 30) for at in range(0, 180, 30)]
    found = [span.genre or span.reason for span in answer.timeline]
    assert found == ["classical", "classical", "silent", "electronic", "electronic", "not_music"]
    assert answer.reason == "uncertain"


def test_a_jingle_does_not_make_a_long_noise_music(classify):
    answer = classify(np.concatenate([sample("canon", 0, 30), noise(120)]))
    assert answer.reason == "not_music"
    assert [span.genre for span in answer.timeline] == ["classical", None, None, None, None]
