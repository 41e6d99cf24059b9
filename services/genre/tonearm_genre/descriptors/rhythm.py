"""Modulation spectra, pulse clarity, tempo and metre."""

import numpy as np
import scipy.fft
from scipy.special import softmax

from tonearm_genre.patches import RATE
from tonearm_shared.dsp.arrays import Floats

HOP = 256
LAGS = np.arange(256)  # frames, up to 4 s
MODULATION_EDGES = np.unique(np.geomspace(2, 256, 12).astype(int))[:-1]  # bins, from 0.25 Hz up
PULSE_EDGES = (6, 12, 24, 48, 96, 160)  # lags, about an octave apart
TEMPO_BINS, TEMPO_SHARPNESS = 16, 20
BEAT_LAGS = 60 * RATE / HOP / np.geomspace(90, 180, 3 * TEMPO_BINS, endpoint=False)
COMB_BEATS = (1 / 2, 1, 2, 4)
METRE_BEATS = np.array([1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4, 1, 3 / 2, 2, 3, 4])


def _autocorrelation(curves: Floats) -> Floats:
    """(LAGS, curves), each 1 at no lag and unbiased at the others."""
    spectrum = scipy.fft.rfft(curves - curves.mean(axis=0), 4 * len(LAGS), axis=0)
    products = scipy.fft.irfft(np.abs(spectrum) ** 2, axis=0)[: len(LAGS)]
    normalised: Floats = products / (products[0] + 1e-6) / (1 - LAGS / len(curves))[:, None]
    return normalised


def describe_rhythm(levels: Floats, onsets: Floats, bass: Floats) -> Floats:
    """From the log level of some bands, the onset strength of three, and the amplitude of the bass, for each frame."""
    modulation = np.abs(scipy.fft.rfft(levels, axis=0) / len(levels)) ** 2
    depths = np.log(1e-3 + np.sqrt(np.add.reduceat(modulation, MODULATION_EDGES)))

    periodicity = _autocorrelation(np.column_stack([onsets, onsets.mean(axis=1), bass]))
    _, middle, high, overall, kick = periodicity.T
    beyond = periodicity[PULSE_EDGES[0] :]
    pulse = np.maximum.reduceat(periodicity, PULSE_EDGES).ravel(), beyond.std(axis=0), beyond[:54].min(axis=0)

    salience = np.interp(np.outer(BEAT_LAGS, COMB_BEATS), LAGS, overall).mean(axis=1)
    tempo = softmax(TEMPO_SHARPNESS * salience.reshape(TEMPO_BINS, -1).max(axis=1))
    # A blend of the likely beats, since the one likeliest can change with the codec.
    beats = softmax(3 * TEMPO_SHARPNESS * salience)
    metre = [beats @ np.interp(np.outer(BEAT_LAGS, METRE_BEATS), LAGS, curve) for curve in (kick, middle, high)]
    return np.hstack([depths.ravel(), *pulse, tempo, salience.max(), *metre])
