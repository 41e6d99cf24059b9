import numpy as np
import pytest

from tests.segments.songs import groove
from tonearm_segments.rhythm.activations import FPS
from tonearm_segments.rhythm.grid import TOLERANCE_SECONDS, beat_grid
from tonearm_segments.rhythm.sequenced import straighten
from tonearm_segments.spectra.spectrogram import RATE

HOUSE = {"kick": (0, 4, 8, 12), "snare": (4, 12), "hat": (2, 6, 10, 14)}


def entries(grid):
    return [(pytest.approx(entry.start, abs=0.015), entry.bpm, entry.beat) for entry in grid]


def in_four(beats):
    return beat_grid(np.array(beats), np.array(beats[::4]), 4)


def peaks(beats, strengths):
    activation = np.zeros(round((beats[-1] + 0.2) * FPS))
    activation[np.round(beats * FPS).astype(int)] = strengths
    return activation


@pytest.mark.parametrize("bpm", [126.37, 140, 150])
def test_one_tempo_is_counted_through_a_drumless_intro_and_a_half_time_passage(analyze, bpm):
    full, half = groove(bpm, 24, **HOUSE), groove(bpm, 24, (0,), (8,), (0, 4, 8, 12))
    result = analyze(np.concatenate([0.3 * groove(bpm, 16), full, half, full]))
    assert (entries(result.grid), result.tempo) == ([(0, bpm, 1)], bpm)
    np.testing.assert_allclose(result.downbeats[:88], np.arange(88) * 240 / bpm, atol=0.015)
    assert {section.tempo for section in result.sections} == {bpm}


@pytest.mark.parametrize(("bpm", "kick"), [(174, (0, 10)), (168, (0, 6, 10))])
def test_drum_and_bass_is_not_halved(analyze, bpm, kick):
    assert entries(analyze(groove(bpm, 32, kick, (4, 12), range(0, 16, 2))).grid) == [(0, bpm, 1)]


@pytest.mark.parametrize("second", [85.33, 100, 132, 160])
def test_a_change_of_tempo_gets_a_new_entry_on_its_downbeat(analyze, second):
    grid = analyze(np.concatenate([groove(128, 32, **HOUSE), groove(second, 32, **HOUSE)])).grid
    assert entries(grid) == [(0, 128, 1), (60, second, 1)]


def test_a_rest_of_whole_bars_keeps_the_grid_and_has_no_beats(analyze):
    result = analyze(np.concatenate([part := groove(120, 20, **HOUSE), np.zeros(8 * RATE), part]))
    assert entries(result.grid) == [(0, 120, 1)]
    assert np.histogram(result.beats, [0, 39.9, 40.1, 47.9, 87.9])[0][[0, 2, 3]].tolist() == [80, 0, 80]


def test_jitter_a_slip_to_the_off_beat_and_a_vague_breakdown_are_straightened():
    truth, random = 0.31 + np.arange(640) * 60 / 127.35, np.random.default_rng(0)
    beats, strengths = truth + random.normal(0, 0.004, 640), np.ones(640)
    beats[100:140] += 30 / 127.35
    beats[300:360], strengths[300:360] = beats[300:360] + random.uniform(-0.1, 0.1, 60), 0.2
    np.testing.assert_allclose(straighten(beats, peaks(beats, strengths)), truth, atol=0.002)


def test_a_band_that_speeds_up_is_followed():
    beats = np.cumsum(60 / np.linspace(100, 130, 400))
    np.testing.assert_array_equal(straighten(beats, peaks(beats, 1)), beats)
    grid = in_four(beats)
    stops = [entry.start for entry in grid[1:]] + [beats[-1] + 0.2]
    played = [np.arange(entry.start, stop - 0.1, 60 / entry.bpm) for entry, stop in zip(grid, stops, strict=True)]
    assert len(grid) < 40
    np.testing.assert_allclose(np.concatenate(played), beats, atol=TOLERANCE_SECONDS + 0.001)


def test_the_count_starts_again_after_a_short_bar():
    assert entries(beat_grid(np.arange(66) / 2, np.r_[0:17:2, 17:33:2], 4)) == [(0, 120, 1), (17, 120, 1)]


def test_a_pause_is_not_one_slow_beat():
    assert entries(in_four([beat / 2 + 10.2 * (beat >= 16) for beat in range(32)])) == [(0, 120, 1), (18.2, 120, 1)]
