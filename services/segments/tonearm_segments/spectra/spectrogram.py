"""Filtered magnitude spectra of a recording at any chosen moments, at a fixed level."""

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


class Spectrogram:
    """One frame size and one filter bank."""

    def __init__(self, frame_size: int, filters: Floats) -> None:
        self._window = np.hanning(frame_size).astype(np.float32)
        self._bank = Filterbank(filters[: frame_size // 2])

    @classmethod
    def like_madmom(cls, frame_size: int, bands_per_octave: int, low_hz: float, high_hz: float) -> Self:
        """What madmom computes at 44.1 kHz with `frame_size`, from half the samples. Bands past 11 kHz are zero."""
        ratio = MADMOM_RATE // RATE
        return cls(
            frame_size // ratio, ratio * logarithmic_filters(MADMOM_RATE, frame_size, bands_per_octave, low_hz, high_hz)
        )

    def at(self, recording: Recording, seconds: Floats) -> Floats:
        """(moments, bands) for frames centred on ascending `seconds`, as if the recording had the reference level."""
        size = len(self._window)
        starts = np.floor(seconds * RATE + 1e-6).astype(np.int64) - size // 2
        bands = np.empty((len(starts), self._bank.bands), np.float32)
        window = self._window * np.float32(REFERENCE_RMS / recording.rms)
        step = SAMPLES_PER_BLOCK // size
        for first in range(0, len(starts), step):
            block = starts[first : first + step]
            samples = recording.read(int(block[0]), int(block[-1]) + size)
            bands[first : first + step] = self._bank(magnitudes_at(samples, window, block - block[0], self._bank.bins))
        return bands
