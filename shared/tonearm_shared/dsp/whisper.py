"""The log-mel spectrogram that Whisper reads (Radford et al. 2022)."""

from functools import cache

import numpy as np

from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.dsp.filterbanks import mel_filters
from tonearm_shared.dsp.stft import hann, magnitudes

RATE, FFT_SIZE, HOP, BANDS = 16_000, 400, 160, 80
LEVEL_RANGE = 8  # powers of ten below the loudest band


@cache
def _filters() -> Floats:
    return mel_filters(RATE, FFT_SIZE, BANDS)


def log_mel(samples: Floats, hop: int = HOP) -> Floats:
    """(frames, bands), of samples at 16 kHz."""
    spectrum = magnitudes(np.pad(samples, FFT_SIZE // 2, "reflect"), hann(FFT_SIZE), hop)
    mel = np.log10(np.maximum(np.square(spectrum[:-1]) @ _filters(), 1e-10))
    return np.asarray(np.maximum(mel, mel.max() - LEVEL_RANGE) / 4 + 1, np.float32)
