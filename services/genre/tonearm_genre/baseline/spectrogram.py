"""The picture that the published CNN sees."""

import numpy as np

from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.dsp.filterbanks import mel_filters
from tonearm_shared.dsp.stft import hann, magnitudes

BANDS = 32  # the fewest that five poolings allow
FRAMES_PER_SECOND = 64 / 3  # a 3 s excerpt then has 64, which five poolings divide evenly
FFT_SIZE = 1024
FLOOR_POWER = 1e-5


def spectrogram(samples: Floats, rate: int) -> Floats:
    """Log mel power as (frames, BANDS), in bels."""
    hop = int(rate / FRAMES_PER_SECOND)
    power = magnitudes(np.pad(samples, (0, max(0, FFT_SIZE - hop))), hann(FFT_SIZE), hop) ** 2
    return np.log10(power @ mel_filters(rate, FFT_SIZE, BANDS) + FLOOR_POWER)
