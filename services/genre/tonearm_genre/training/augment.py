"""The same music as another record label, tape deck or codec might have left it."""

import numpy as np
import scipy.fft
import soxr

from tonearm_genre.patches import RATE
from tonearm_shared.spectra import Floats

SEMITONES = (0.3, 1.5)
EQ_HZ = (30, 90, 270, 800, 2500, 8000)
EQ_SPREAD_DB = 4
LOWPASS_SHARE = 0.25
LOWPASS_HZ = (4000, 7500)


def vary(samples: Floats, rng: np.random.Generator, *, faster: bool) -> Floats:
    """A change of speed, a smooth random equaliser and, sometimes, a lower bandwidth."""
    semitones = rng.uniform(*SEMITONES) * (1 if faster else -1)
    samples = soxr.resample(samples, RATE * 2 ** (semitones / 12), RATE)
    size = scipy.fft.next_fast_len(len(samples), real=True)
    hz = np.fft.rfftfreq(size, 1 / RATE)
    gain = 10 ** (np.interp(np.log1p(hz), np.log1p(EQ_HZ), rng.normal(0, EQ_SPREAD_DB, len(EQ_HZ))) / 20)
    if rng.random() < LOWPASS_SHARE:
        gain[hz > rng.uniform(*LOWPASS_HZ)] = 0
    return scipy.fft.irfft(scipy.fft.rfft(samples, size) * gain.astype(np.float32), size)[: len(samples)]
