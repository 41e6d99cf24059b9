from itertools import product

import librosa
import numpy as np
import pytest

from tonearm_shared.dsp.arrays import before_and_after, runs
from tonearm_shared.dsp.chunks import chunks
from tonearm_shared.dsp.filterbanks import Filterbank, mel_filters, semitone_filters
from tonearm_shared.dsp.stft import hann, magnitudes, magnitudes_at
from tonearm_shared.dsp.viterbi import switching, viterbi

NOISE = np.random.default_rng(0).standard_normal(100_000).astype(np.float32)


def test_magnitudes_equal_librosas():
    expected = np.abs(librosa.stft(NOISE, n_fft=512, hop_length=256, center=False)).T
    np.testing.assert_allclose(magnitudes(NOISE, hann(512), 256), expected, atol=1e-4)
    np.testing.assert_allclose(magnitudes_at(NOISE, hann(512), np.array([0, 768]), 9), expected[[0, 3], :9], atol=1e-4)


def test_less_than_a_frame_has_no_spectrum():
    assert magnitudes(NOISE[:511], hann(512), 256).shape == (0, 257)


@pytest.mark.parametrize(
    ("rate", "size", "bands", "low", "high"), [(16000, 512, 96, 0, None), (22050, 2048, 80, 30, 8e3)]
)
def test_mel_filters_equal_librosas(rate, size, bands, low, high):
    expected = librosa.filters.mel(sr=rate, n_fft=size, n_mels=bands, fmin=low, fmax=high).T
    np.testing.assert_allclose(mel_filters(rate, size, bands, low, high), expected, atol=1e-7)


def test_a_tone_lands_on_its_note_and_blocks_equal_the_whole_product():
    filters = semitone_filters(22050, 4096, 36, 60)
    spectra = magnitudes(np.sin(np.arange(8192) * 2 * np.pi * 440 / 22050).astype(np.float32), hann(4096), 2048)
    assert set(Filterbank(filters)(spectra).argmax(axis=1)) == {69 - 36}
    np.testing.assert_allclose(Filterbank(filters)(spectra), spectra @ filters, rtol=1e-4)


@pytest.mark.parametrize("length", [0, 1, 10, 11, 95])
def test_chunk_cores_cover_each_step_once(length):
    steps = list(range(length))
    assert [step for read, core in chunks(length, 10, 3) for step in steps[read][core]] == steps


@pytest.mark.parametrize("seed", range(5))
def test_viterbi_finds_the_best_of_all_paths(seed):
    scores, moves, (first, last) = np.split(np.random.default_rng(seed).normal(size=(10, 3)), [5, 8])

    def total(path):
        return first[path[0]] + scores[range(5), path].sum() + moves[path[:-1], path[1:]].sum() + last[path[-1]]

    assert tuple(viterbi(scores, moves, first, last)) == max(product(range(3), repeat=5), key=total)


def test_a_switch_must_earn_its_cost():
    scores = np.array([[0, gain] for gain in (-3, 1, -3, 3, 3)], float)
    assert viterbi(scores, switching(2, 2)).tolist() == [0, 0, 0, 1, 1]
    assert viterbi(scores[:0], switching(2, 2)).tolist() == []


def test_runs_and_running_means():
    assert runs(np.array([True, True, False, True])).tolist() == [[0, 2], [3, 4]]
    assert [side.tolist() for side in before_and_after(np.array([2.0, 4, 6]), 2)] == [[0, 1, 3], [3, 5, 3]]
