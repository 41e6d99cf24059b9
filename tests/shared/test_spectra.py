import numpy as np
import pytest
import scipy.signal

from tonearm_shared.spectra import hann, magnitudes, mel_filters


def test_block_transforms_equal_scipys():
    samples = np.random.default_rng(0).standard_normal(100_000).astype(np.float32)
    plain = scipy.signal.ShortTimeFFT(scipy.signal.get_window("hann", 512), 256, 1).stft(samples, p0=1, p1=390)
    assert magnitudes(samples, hann(512), 256) == pytest.approx(np.abs(plain).T, abs=1e-4)


def test_mel_filters_have_unit_area_and_are_evenly_spaced_below_1_khz():
    filters = mel_filters(16000, 16000, 9, high_hz=1000)  # one bin to the hertz
    assert filters.argmax(axis=0).tolist() == list(range(100, 1000, 100))
    assert mel_filters(16000, 16000, 40).sum(axis=0) == pytest.approx(1, abs=1e-3)
