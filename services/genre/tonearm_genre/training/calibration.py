"""Calibration, fitted on what the model said of clips that it had not seen."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp

from tonearm_genre.classifier import Calibration
from tonearm_genre.patches import MOST_PATCHES, spread
from tonearm_shared.dsp.arrays import Flags, Floats

EXCERPT_COUNTS = (1, 2, 4, MOST_PATCHES)
BINS = 10


def fit_calibration(log_probabilities: list[Floats], right: Flags, weights: Floats) -> Calibration:
    """Minimise the log loss of the right labels, over each clip cut down to one, two, four and eight excerpts."""
    parts = [rows[spread(count, len(rows))] for count in EXCERPT_COUNTS for rows in log_probabilities]
    means, counts = np.array([rows.mean(axis=0) for rows in parts], float), np.array([[len(rows)] for rows in parts])
    # Platt's soft targets: a few clips, all of them right, must not make the model certain.
    miss, tiled = 1 / (len(right) + 2), np.tile(right, (len(EXCERPT_COUNTS), 1))

    def loss(guess: Floats) -> float:
        scaled = log_softmax(means * guess[0] * counts / (counts + guess[1]), axis=1)
        likelihoods = (1 - miss) * logsumexp(scaled, axis=1, b=tiled) + miss * scaled.mean(axis=1)
        return float(-np.average(likelihoods, weights=np.tile(weights, len(EXCERPT_COUNTS))))

    sharpness, half = minimize(loss, [1, 0.5], bounds=[(0.01, 10), (0, MOST_PATCHES)]).x.round(3)
    return Calibration(sharpness=sharpness, half_excerpts=half)


def calibration_error(confidence: Floats, right: Flags) -> float:
    """Expected calibration error of the likeliest class, over equal-width bins (Guo et al. 2017)."""
    gaps = np.bincount(np.minimum((confidence * BINS).astype(int), BINS - 1), confidence - right)
    return float(np.abs(gaps).sum() / len(right))
