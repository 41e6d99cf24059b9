"""Triangular filter banks as (bins, bands). librosa has them too, but takes seconds to start."""

import numpy as np

from tonearm_shared.dsp.arrays import Floats

A4_HZ, A4_NOTE = 440.0, 69
BANDS_PER_BLOCK = 12

# Slaney's mel scale is linear below the break and logarithmic above.
MEL_BREAK_HZ = 1000.0
HZ_PER_MEL = 200 / 3
LOG_STEP_PER_MEL = np.log(6.4) / 27


def mel_filters(rate: int, fft_size: int, bands: int, low_hz: float = 0, high_hz: float | None = None) -> Floats:
    """Triangular filters of equal area on Slaney's scale, as (fft_size // 2 + 1, bands)."""
    break_mel = MEL_BREAK_HZ / HZ_PER_MEL
    low, high = (
        hz / HZ_PER_MEL if hz < MEL_BREAK_HZ else break_mel + np.log(hz / MEL_BREAK_HZ) / LOG_STEP_PER_MEL
        for hz in (low_hz, high_hz or rate / 2)
    )
    mels = np.linspace(low, high, bands + 2)
    edges = np.where(mels < break_mel, mels * HZ_PER_MEL, MEL_BREAK_HZ * np.exp(LOG_STEP_PER_MEL * (mels - break_mel)))
    hz = np.fft.rfftfreq(fft_size, 1 / rate)[:, None]
    rising = (hz - edges[:-2]) / (edges[1:-1] - edges[:-2])
    falling = (edges[2:] - hz) / (edges[2:] - edges[1:-1])
    filters: Floats = np.maximum(0, np.minimum(rising, falling)) * 2 / (edges[2:] - edges[:-2])
    return filters.astype(np.float32)


def logarithmic_filters(rate: int, frame_size: int, bands_per_octave: int, low_hz: float, high_hz: float) -> Floats:
    """madmom's bank as (frame_size // 2, bands), each band summing to one.

    Corners snap to FFT bins, and those that fall on one bin merge, so the lowest bands are a bin apart.
    """
    first, last = np.log2(np.array([low_hz, high_hz]) / A4_HZ) * bands_per_octave
    corners_hz = A4_HZ * 2 ** (np.arange(np.ceil(first), np.floor(last) + 1) / bands_per_octave)
    corners = np.unique(np.round(corners_hz * frame_size / rate))
    bins = np.arange(frame_size // 2)
    filters = np.stack([np.interp(bins, corners[i : i + 3], [0, 1, 0]) for i in range(len(corners) - 2)], axis=1)
    return _unit_sums(filters)


def semitone_filters(rate: int, frame_size: int, lowest_note: float, notes: int) -> Floats:
    """(bins, notes) from a MIDI note up, each summing to one. None is narrower than the FFT can resolve."""
    centres = A4_HZ * 2 ** ((lowest_note + np.arange(notes) - A4_NOTE) / 12)
    widths = np.maximum(centres * (2 ** (1 / 12) - 1), rate / frame_size)
    filters = np.maximum(0, 1 - np.abs(np.fft.rfftfreq(frame_size, 1 / rate)[:, None] - centres) / widths)
    return _unit_sums(filters)


def _unit_sums(filters: Floats) -> Floats:
    return np.asarray(filters / filters.sum(axis=0), np.float32)


class Filterbank:
    """Multiplies magnitudes (frames, bins) by filters (bins, bands), touching only the bins that each band covers."""

    def __init__(self, filters: Floats) -> None:
        self.bands = filters.shape[1]
        self.bins = int(np.flatnonzero(filters.any(axis=1))[-1]) + 1
        self._blocks = []
        for start in range(0, self.bands, BANDS_PER_BLOCK):
            bands = slice(start, start + BANDS_PER_BLOCK)
            used = np.flatnonzero(filters[:, bands].any(axis=1))
            if used.size:
                bins = slice(used[0], used[-1] + 1)
                self._blocks.append((bins, bands, np.ascontiguousarray(filters[bins, bands], np.float32)))

    def __call__(self, magnitudes: Floats) -> Floats:
        result = np.zeros((len(magnitudes), self.bands), np.float32)
        for bins, bands, weights in self._blocks:
            result[:, bands] = magnitudes[:, bins] @ weights
        return result
