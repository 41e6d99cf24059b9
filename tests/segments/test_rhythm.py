import numpy as np
import pytest

from tests.segments.songs import clicks, noise, song, tone
from tonearm_segments.key.keys import KEYS, Key
from tonearm_segments.rhythm.bars import count_bars
from tonearm_segments.rhythm.tempo import fit_tempo
from tonearm_segments.spectra.spectrogram import RATE


@pytest.mark.parametrize("bpm", [92.3, 123.9, 128.0])
def test_tempo_is_right_to_a_tenth_and_beats_to_5_ms(analyze, bpm):
    result = analyze(clicks(bpm, 20))
    assert result.tempo == bpm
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


def test_no_beats_are_counted_through_a_long_silence(analyze):
    beats = np.array(analyze(np.concatenate([clicks(120, 15), np.zeros(20 * RATE), clicks(120, 15)])).beats)
    assert np.histogram(beats, [0.2, 15.2, 34.8, 50])[0].tolist() == [29, 0, 30]


@pytest.mark.parametrize("sound", [0.1 * noise(30), 0.1 * tone([45, 52], 1, 30)], ids=["hiss", "drone"])
def test_a_steady_sound_has_one_section_and_no_beat_or_key(analyze, sound):
    result = analyze(sound)
    assert (result.tempo, result.beats_per_bar, result.key, result.reason) == (None, None, None, "no_beat")
    assert result.beats == result.downbeats == []
    assert [(section.start, section.end) for section in result.sections] == [(0, 30)]


@pytest.mark.parametrize(("tonic", "name", "camelot"), [(60, "C major", "8B"), (63, "Eb major", "5B")])
def test_key_follows_a_transposition(analyze, tonic, name, camelot):
    result = analyze(song("verse", tonic=tonic))
    assert (result.key, result.camelot) == (name, camelot)


def test_drums_alone_have_a_tempo_and_no_key(analyze):
    result = analyze(clicks(120, 20))
    assert (result.tempo, result.key, result.camelot, result.reason) == (120, None, None, "uncertain")


def test_camelot_codes_are_the_wheels():
    codes = {name: Key(name, 1).camelot for name in KEYS}
    assert len(set(codes.values())) == 24
    known = {"A minor": "8A", "G# minor": "1A", "B major": "1B", "E major": "12B", "F# minor": "11A", "F major": "7B"}
    assert known.items() <= codes.items()
