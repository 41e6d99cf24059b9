"""Which tempo a extractor would tap, of the several that fit: the choice behind half and double errors.

A small network scores each candidate period from the autocorrelations at its fractions and multiples, and
from the style that the beat network hears.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.fft
from scipy.ndimage import maximum_filter1d
from scipy.special import log_expit, softmax

from tonearm_segments.network import Network
from tonearm_segments.rhythm.activations import CURVES, FPS
from tonearm_shared.dsp.arrays import Flags, Floats, Ints
from tonearm_shared.dsp.viterbi import viterbi

PERIODS = np.arange(25, 121)  # frames: 240 down to 50 BPM
MULTIPLES = np.array([1 / 4, 1 / 3, 1 / 2, 2 / 3, 1, 3 / 2, 2, 3, 4])
LONGEST_LAG = int(PERIODS[-1] * MULTIPLES[-1])
WINDOW_FRAMES = 24 * FPS
HOP_FRAMES = 12 * FPS
SMOOTHING_FRAMES = 1.5
STYLE_WEIGHT = 0.3  # brings it to the size of the correlations
TOLERANCE = 0.04
DISTANCES = np.abs(np.log(PERIODS[:, None] / PERIODS))
SAME_TEMPO = (DISTANCES <= TOLERANCE).astype(np.float32)
LEAST_ODDS = 0.02  # against the likeliest tempo: clear beats at a nearby one can still win
OCTAVES_APART = np.abs(DISTANCES - np.log(2)) <= 1.5 * TOLERANCE
OTHER_LEVEL_CREDIT = 0.3  # a window that sounds half or twice as fast still speaks for a tempo
DRIFT_COST, CHANGE_COST = 20.0, 6.0  # nats, for each unit of log tempo ratio, and at most
RULED_OUT = -1e3
REACH = 0.25  # in log tempo: how far beats may stray from the tempo that is followed
ONE_AND_TWO_BEATS = np.flatnonzero(np.isin(MULTIPLES, (1, 2)))  # as columns, the beat activation's autocorrelation
RECURRENCE_SLOPE = 40.0  # nats, for each unit of negative correlation
MIN_CORRELATION = 0.17  # in a whole window; noise and speech stay below it, and 98% of music is above


def candidate_features(activations: Floats) -> Floats:
    """(periods, features) for one window of activations (frames, channels)."""
    curves, style = np.split(np.ascontiguousarray(activations.T), [CURVES])
    size = scipy.fft.next_fast_len(len(activations) + LONGEST_LAG + 2, real=True)
    means = curves.mean(axis=1, keepdims=True)
    power = np.abs(scipy.fft.rfft(curves - means, size)) ** 2
    power *= np.exp(-((2 * np.pi * SMOOTHING_FRAMES * np.fft.rfftfreq(size)) ** 2)).astype(np.float32)
    correlation = scipy.fft.irfft(power, size)[:, : LONGEST_LAG + 2]
    correlation /= correlation[:, :1] + 1e-6
    lags = PERIODS[:, None] * MULTIPLES
    at_multiples = [np.interp(lags, np.arange(len(channel)), channel) for channel in correlation]
    octaves = np.log2(PERIODS / (FPS / 2))[:, None]
    density = np.log(means[:2, 0] * PERIODS[:, None] + 0.1)
    return np.hstack(
        [*at_multiples, octaves, octaves**2, density, np.tile(STYLE_WEIGHT * style.mean(axis=1), (len(PERIODS), 1))]
    ).astype(np.float32)


def window_features(activations: Floats) -> Iterator[Floats]:
    """(periods, features) for each window. The last window ends with the recording."""
    last = max(0, len(activations) - WINDOW_FRAMES)
    for start in (*range(0, last, HOP_FRAMES), last):
        yield candidate_features(activations[start : start + WINDOW_FRAMES])


@dataclass(frozen=True)
class TempoPrior:
    probabilities: Floats  # (windows, periods): that the tempo there is within 4% of each period's
    periodic: Flags  # whether a window, or one that overlaps it, has any pulse

    def windows(self, frames: Ints) -> Ints:
        return np.clip((frames - (WINDOW_FRAMES - HOP_FRAMES) // 2) // HOP_FRAMES, 0, len(self.probabilities) - 1)

    def has_pulse(self, frames: Ints) -> Flags:
        return self.periodic[self.windows(frames)]

    def log_odds(self) -> Floats:
        """(windows, periods), near zero for the likeliest period and `RULED_OUT` for those far from it.

        One tempo is followed through the windows. It may drift or change, but never halve or double, so a half-time
        passage is counted at the level of the music around it.
        """
        other_level = np.stack([(OCTAVES_APART * window).max(axis=1) for window in self.probabilities])
        support = self.probabilities + OTHER_LEVEL_CREDIT * other_level
        moves = np.where(OCTAVES_APART, -np.inf, -np.minimum(DRIFT_COST * DISTANCES, CHANGE_COST))
        near = maximum_filter1d(DISTANCES[viterbi(np.log(support + 0.003), moves)] <= REACH, 3, axis=0)
        odds = support / (support * near + 1e-9).max(axis=1, keepdims=True)
        return np.where(near, np.log(odds + LEAST_ODDS), RULED_OUT).astype(np.float32)

    def confidence(self, bpm: float, beats: Floats) -> float:
        """That a tempo is right where the beats keep it. A window that is sure of nothing has little say."""
        misfits = np.abs(np.diff(beats) * bpm / 60 - 1)
        windows = self.probabilities[self.windows((beats[1:][misfits <= max(0.1, misfits.min())] * FPS).astype(int))]
        votes = np.average(windows, axis=0, weights=windows.max(axis=1) ** 2)
        return min(1.0, float(np.interp(60 * FPS / bpm, PERIODS, votes)))


def tempo_prior(activations: Floats, network: Network) -> TempoPrior:
    probabilities, correlations = [], []
    for features in window_features(activations):
        # Whatever the network has learnt, beats that do not recur after a period rule it out.
        recurs = log_expit(RECURRENCE_SLOPE * features[:, ONE_AND_TWO_BEATS[0]])
        probabilities.append(softmax(network(features)[:, 0] + recurs) @ SAME_TEMPO)
        correlations.append(features[:, ONE_AND_TWO_BEATS].mean(axis=1).max())
    # Chance correlations are larger in a shorter window.
    periodic = np.array(correlations) >= MIN_CORRELATION * np.sqrt(max(1, WINDOW_FRAMES / len(activations)))
    return TempoPrior(np.stack(probabilities), maximum_filter1d(periodic, 3))
