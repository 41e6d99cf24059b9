"""Triangular filter banks, applied block by block because nearly all of their weights are zero."""

import numpy as np

from tonearm_segments.arrays import Floats

A4_HZ, A4_NOTE = 440.0, 69
MADMOM_RATE = 44100
BANDS_PER_BLOCK = 12


def logarithmic_filters(frame_size: int, bands_per_octave: int, low_hz: float, high_hz: float) -> Floats:
    """madmom's bank for a frame of `frame_size` samples at 44.1 kHz, as (bins, bands), each band summing to one.

    Corners snap to FFT bins, and those that fall on one bin merge, so the lowest bands are a bin apart.
    """
    first, last = np.log2(np.array([low_hz, high_hz]) / A4_HZ) * bands_per_octave
    corners_hz = A4_HZ * 2 ** (np.arange(np.ceil(first), np.floor(last) + 1) / bands_per_octave)
    corners = np.unique(np.round(corners_hz * frame_size / MADMOM_RATE))
    bins = np.arange(frame_size // 2)
    filters = np.stack([np.interp(bins, corners[i : i + 3], [0, 1, 0]) for i in range(len(corners) - 2)], axis=1)
    return (filters / filters.sum(axis=0)).astype(np.float32)


def semitone_filters(rate: int, frame_size: int, lowest_note: int, notes: int) -> Floats:
    """(bins, notes) from a MIDI note up, each summing to one. None is narrower than the FFT can resolve."""
    centres = A4_HZ * 2 ** ((lowest_note + np.arange(notes) - A4_NOTE) / 12)
    widths = np.maximum(centres * (2 ** (1 / 12) - 1), rate / frame_size)
    filters = np.maximum(0, 1 - np.abs(np.fft.rfftfreq(frame_size, 1 / rate)[:, None] - centres) / widths)
    return (filters / filters.sum(axis=0)).astype(np.float32)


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
