import numpy as np
import pytest

from tests.segments.songs import clicks, noise, song, tone
from tonearm_segments.key.tuning import tuning_cents
from tonearm_segments.rhythm.bars import count_bars
from tonearm_segments.rhythm.tempo import fit_tempo
from tonearm_segments.spectra.spectrogram import RATE
from tonearm_shared.audio.recording import Recording


@pytest.mark.parametrize("bpm", [60, 92.3, 123.9, 128.0])
def test_tempo_is_right_to_a_hundredth_and_beats_to_5_ms(analyze, bpm):
    result = analyze(clicks(bpm, 20))
    assert result.tempo == pytest.approx(bpm, abs=0.011)
    counts = np.array(result.beats[1:]) * bpm / 60
    assert len(counts) >= 20 * bpm / 60 - 2
    assert np.abs(counts - counts.round()).max() * 60 / bpm < 0.005


@pytest.mark.parametrize("beats", [3, 4])
def test_bars_start_where_the_chord_changes(analyze, beats):
    late = round(0.9 * RATE)  # the recording opens in the middle of a bar
    result = analyze(song("verse chorus", beats=beats)[late:])
    assert result.beats_per_bar == beats
    assert result.beats_per_bar_confidence > 0.8
    np.testing.assert_allclose(result.downbeats, np.arange(1, 16) * beats / 2 - 0.9, atol=0.03)


def test_counting_recovers_from_one_short_bar():
    accents = np.concatenate([[4.0] + [-4] * (beats - 1) for beats in [4] * 8 + [2] + [4] * 8])
    np.testing.assert_array_equal(count_bars(accents).is_downbeat, accents > 0)


def test_a_pause_and_a_slower_stretch_do_not_bend_the_tempo():
    beats = np.concatenate([np.arange(60) * 0.48, 40.13 + np.arange(60) * 0.48, 70 + np.arange(40) * 0.52])
    bpm, steadiness = fit_tempo(beats.round(2))
    assert bpm == pytest.approx(125, abs=0.01)
    assert steadiness == pytest.approx(0.72, abs=0.03)


@pytest.mark.parametrize("sound", [0.1 * noise(30), 0.1 * tone([45], 1, 30)], ids=["hiss", "hum"])
def test_noise_is_not_music(analyze, sound):
    result = analyze(sound)
    assert (result.tempo, result.beats_per_bar, result.key, result.reason) == (None, None, None, "not_music")
    assert result.beats == result.downbeats == result.grid == []
    assert [(section.start, section.end, section.function) for section in result.sections] == [(0, 30, None)]


def test_a_held_chord_has_no_beat(analyze):
    result = analyze(0.1 * tone([57, 60, 64], 5, 30))
    assert (result.tempo, result.beats, result.grid, result.reason) == (None, [], [], "no_beat")


@pytest.mark.parametrize("cents", [-45, -32, 0, 35])
def test_key_allows_for_the_tuning(analyze, cents):
    samples = song("verse", tonic=62 + cents / 100)
    with Recording.from_samples(samples, RATE) as recording:
        assert tuning_cents(recording, np.arange(1, 15, 0.4)) == pytest.approx(cents, abs=6)
    assert analyze(samples).key == "D major"


@pytest.mark.parametrize(("tonic", "name", "camelot"), [(60, "C major", "8B"), (63, "Eb major", "5B")])
def test_key_follows_a_transposition(analyze, tonic, name, camelot):
    result = analyze(song("verse", tonic=tonic))
    assert (result.key, result.camelot) == (name, camelot)


def test_drums_alone_have_a_tempo_and_no_key(analyze):
    result = analyze(clicks(120, 20))
    assert (result.tempo, result.key, result.camelot, result.reason) == (120, None, None, "uncertain")
