"""Which tempo a extractor would tap, of the several that fit: the choice behind half and double errors.

A small network scores each candidate period from the autocorrelations at its fractions and multiples.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.fft
from scipy.special import softmax

from tonearm_segments.network import Network
from tonearm_segments.rhythm.activations import FPS
from tonearm_shared.dsp.arrays import Flags, Floats, Ints

PERIODS = np.arange(25, 121)  # frames: 240 down to 50 BPM
MULTIPLES = np.array([1 / 4, 1 / 3, 1 / 2, 2 / 3, 1, 3 / 2, 2, 3, 4])
LONGEST_LAG = int(PERIODS[-1] * MULTIPLES[-1])
WINDOW_FRAMES = 24 * FPS
HOP_FRAMES = 12 * FPS
NEIGHBOURS = 6  # windows on each side that vote too, so that a song keeps one metrical level
SMOOTHING_FRAMES = 1.5
TOLERANCE = 0.04
SAME_TEMPO = (np.abs(np.log(PERIODS[:, None] / PERIODS)) <= TOLERANCE).astype(np.float32)
LEAST_ODDS = 0.02  # against the likeliest tempo: clear beats at any other can still win
ONE_AND_TWO_BEATS = np.flatnonzero(np.isin(MULTIPLES, (1, 2)))  # as columns, the beat activation's autocorrelation
MIN_CORRELATION = 0.17  # in a whole window; noise and speech stay below it, and 98% of music is above


def candidate_features(activations: Floats) -> Floats:
    """(periods, features) for one window of activations (frames, channels)."""
    size = scipy.fft.next_fast_len(len(activations) + LONGEST_LAG + 2, real=True)
    power = np.abs(scipy.fft.rfft(activations - activations.mean(axis=0), size, axis=0)) ** 2
    power *= np.exp(-((2 * np.pi * SMOOTHING_FRAMES * np.fft.rfftfreq(size)[:, None]) ** 2))
    correlation = scipy.fft.irfft(power, size, axis=0)[: LONGEST_LAG + 2]
    correlation /= correlation[0] + 1e-6
    lags = PERIODS[:, None] * MULTIPLES
    at_multiples = [np.interp(lags, np.arange(len(channel)), channel) for channel in correlation.T]
    octaves = np.log2(PERIODS / (FPS / 2))[:, None]
    density = np.log(activations[:, :2].mean(axis=0) * PERIODS[:, None] + 0.1)
    return np.hstack([*at_multiples, octaves, octaves**2, density]).astype(np.float32)


def window_features(activations: Floats) -> Iterator[Floats]:
    """(periods, features) for each window. The last window ends with the recording."""
    last = max(0, len(activations) - WINDOW_FRAMES)
    for start in (*range(0, last, HOP_FRAMES), last):
        yield candidate_features(activations[start : start + WINDOW_FRAMES])


@dataclass(frozen=True)
class TempoPrior:
    probabilities: Floats  # (windows, periods): that the tempo there is within 4% of each period's
    periodic: Flags  # whether a window, or one that overlaps it, has any pulse

    def _windows(self, frames: Ints) -> Ints:
        return np.clip((frames - (WINDOW_FRAMES - HOP_FRAMES) // 2) // HOP_FRAMES, 0, len(self.probabilities) - 1)

    def has_pulse(self, frames: Ints) -> Flags:
        return self.periodic[self._windows(frames)]

    def log_odds(self, frames: Ints) -> Floats:
        """(frames, periods), near zero for the likeliest period."""
        odds = self.probabilities / self.probabilities.max(axis=1, keepdims=True)
        return np.asarray(np.log(odds + LEAST_ODDS)[self._windows(frames)])

    def confidence(self, bpm: float, beats: Floats) -> float:
        windows = self._windows((beats * FPS).astype(int))
        return min(1.0, float(np.interp(60 * FPS / bpm, PERIODS, self.probabilities[windows].mean(axis=0))))


def tempo_prior(activations: Floats, network: Network) -> TempoPrior:
    probabilities, correlations = [], []
    for features in window_features(activations):
        probabilities.append(softmax(network(features)[:, 0]) @ SAME_TEMPO)
        correlations.append(features[:, ONE_AND_TWO_BEATS].mean(axis=1).max())
    # Chance correlations are larger in a shorter window.
    periodic = np.array(correlations) >= MIN_CORRELATION * np.sqrt(max(1, WINDOW_FRAMES / len(activations)))
    windows = range(len(periodic))
    votes = [np.mean(probabilities[max(0, i - NEIGHBOURS) : i + NEIGHBOURS + 1], axis=0) for i in windows]
    return TempoPrior(np.stack(votes), np.array([periodic[max(0, i - 1) : i + 2].any() for i in windows]))
