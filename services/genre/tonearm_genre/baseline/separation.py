"""Harmonic and percussive parts by median filtering (FitzGerald 2010), as librosa's `hpss` gives them."""

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from tonearm_shared.dsp.arrays import Floats

MEDIAN_WIDTH = 31  # frames for the harmonic part, bins for the percussive
BLOCK_ROWS = 4  # sorted at once, few enough to stay in the CPU's cache


def _running_median(rows: Floats) -> Floats:
    """Along each row. Neighbours share all but one value, so one sort serves two windows."""
    half, length = MEDIAN_WIDTH // 2, rows.shape[1]
    padded = np.pad(np.ascontiguousarray(rows), [(0, 0), (half, half + length % 2)], "symmetric")
    shared = sliding_window_view(padded[:, 1:-1], MEDIAN_WIDTH - 1, axis=1)[:, ::2]
    low, high = middle = np.empty((2, *shared.shape[:2]), np.float32)
    for at in range(0, len(rows), BLOCK_ROWS):
        block = slice(at, at + BLOCK_ROWS)
        ordered = shared[block].copy()
        ordered.sort()
        middle[:, block] = np.moveaxis(ordered[..., half - 1 : half + 1], -1, 0)
    ends = (padded[:, : 1 - MEDIAN_WIDTH : 2], padded[:, MEDIAN_WIDTH::2])
    return np.stack([end.clip(low, high) for end in ends], axis=-1).reshape(len(rows), -1)[:, :length]


def _overlap_add(frames: Floats, hop: int) -> Floats:
    pieces = frames.reshape(len(frames), -1, hop)
    total = np.zeros((len(frames) + pieces.shape[1] - 1, hop), np.float32)
    for at in range(pieces.shape[1]):
        total[at : at + len(frames)] += pieces[:, at]
    return total.ravel()


def harmonic_part(spectrum: NDArray[np.complex64], window: Floats, hop: int, length: int) -> Floats:
    """`length` samples from a centred STFT of (frames, bins). What is left of the signal is the percussive part."""
    magnitude = np.abs(spectrum)
    harmonic, percussive = _running_median(magnitude.T).T ** 2, _running_median(magnitude) ** 2
    mask = harmonic / np.maximum(harmonic + percussive, np.finfo(np.float32).tiny)
    inside = slice(len(window) // 2, len(window) // 2 + length)
    signal = _overlap_add(scipy.fft.irfft(spectrum * mask) * window, hop)[inside]
    return signal / _overlap_add(np.tile(window**2, (len(spectrum), 1)), hop)[inside]
