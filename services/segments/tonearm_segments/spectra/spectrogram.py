"""Filtered magnitude spectra of a recording at any chosen moments, at a fixed level."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.registry import SERVICES
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.dsp.filterbanks import Filterbank, logarithmic_filters
from tonearm_shared.dsp.stft import magnitudes_at

RATE = SERVICES["segments"].rate
MADMOM_RATE = 44100
REFERENCE_RMS = 0.15  # a typical released track: madmom's log(1 + x) spectra depend on level
SAMPLES_PER_BLOCK = 1 << 18  # of frames in one FFT call: a megabyte, which stays in the processor's cache


def madmom_filters(frame_size: int, bands_per_octave: int, low_hz: float, high_hz: float) -> Floats:
    """They give what madmom computes at 44.1 kHz with `frame_size`, from frames of half the samples."""
    return MADMOM_RATE // RATE * logarithmic_filters(MADMOM_RATE, frame_size, bands_per_octave, low_hz, high_hz)


def frame_blocks(recording: Recording, seconds: Floats, window: Floats, bins: int) -> Iterator[Floats]:
    """Magnitudes of frames centred on ascending `seconds`, as if the recording had the reference level."""
    starts = np.floor(seconds * RATE + 1e-6).astype(np.int64) - len(window) // 2
    window, step = window * np.float32(REFERENCE_RMS / recording.rms), SAMPLES_PER_BLOCK // len(window)
    for first in range(0, len(starts), step):
        block = starts[first : first + step]
        yield magnitudes_at(recording.read(int(block[0]), int(block[-1]) + len(window)), window, block - block[0], bins)


class Spectrogram:
    """One frame size and one filter bank."""

    def __init__(self, frame_size: int, filters: Floats) -> None:
        self._window = np.hanning(frame_size).astype(np.float32)
        self._bank = Filterbank(filters[: frame_size // 2])

    @classmethod
    def like_madmom(cls, frame_size: int, bands_per_octave: int, low_hz: float, high_hz: float) -> Self:
        """Bands past 11 kHz are zero."""
        return cls(frame_size * RATE // MADMOM_RATE, madmom_filters(frame_size, bands_per_octave, low_hz, high_hz))

    def at(self, recording: Recording, seconds: Floats) -> Floats:
        """(moments, bands), for frames centred on ascending `seconds`."""
        return np.concatenate(list(map(self._bank, frame_blocks(recording, seconds, self._window, self._bank.bins))))
