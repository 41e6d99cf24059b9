"""How major, how clear and how steady the harmony is, in any key."""

import numpy as np
import scipy.fft

from tonearm_genre.patches import RATE
from tonearm_shared.dsp.arrays import Floats, unit_rows
from tonearm_shared.dsp.stft import hann, magnitudes

FFT_SIZE = 2048
WINDOW = hann(FFT_SIZE)
BINS = slice(13, 260)  # 100 Hz to 2 kHz
PITCHES = 12 * np.log2(scipy.fft.rfftfreq(FFT_SIZE, 1 / RATE)[BINS] / 440)
TO_CHROMA = np.maximum(0, 1 - 1.3 * np.abs((PITCHES[:, None] - np.arange(12) + 6) % 12 - 6))
INTERVALS = (np.arange(12)[:, None] - np.arange(12)) % 12  # of each pitch class above each root
TRIADS = [np.isin(INTERVALS, (0, third, 7)) / np.sqrt(3) for third in (4, 3)]
# Krumhansl and Kessler's major and minor profiles.
PROFILES = np.array(
    [
        [6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88],
        [6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17],
    ]
)
STEADINESS_FRAMES = (1, 2, 4, 8)
TINY = 1e-6


def _standardised(rows: Floats) -> Floats:
    return unit_rows(rows - rows.mean(axis=-1, keepdims=True), TINY)


KEYS = [profile[INTERVALS] for profile in _standardised(PROFILES)]


def describe_harmony(excerpt: Floats) -> Floats:
    spectrum = magnitudes(excerpt, WINDOW, FFT_SIZE)[:, BINS]
    chroma, compressed = unit_rows(spectrum @ TO_CHROMA, TINY), np.sqrt(spectrum)
    major, minor = ((chroma @ triads).max(axis=1) for triads in TRIADS)
    overall, shapes = chroma.mean(axis=0), _standardised(compressed)
    return np.hstack(
        [
            [major.mean(), (major - minor).mean(), (major > minor).mean()],
            [(_standardised(overall) @ keys).max() for keys in KEYS],
            np.abs(scipy.fft.rfft(chroma)).mean(axis=0),  # magnitudes, which a change of key leaves alone
            np.abs(scipy.fft.rfft(overall))[1:],
            [(shapes[lag:] * shapes[:-lag]).sum(axis=1).mean() for lag in STEADINESS_FRAMES],
            [np.abs(np.diff(compressed)).mean() / (compressed.mean() + TINY), chroma.std(axis=0).mean()],
        ]
    )
