"""Calibration, fitted on what the model said of clips that it had not seen."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from tonearm_genre.classifier import Calibration
from tonearm_genre.patches import MOST_PATCHES, spread
from tonearm_shared.dsp.arrays import Floats

EXCERPT_COUNTS = (1, 2, 4, MOST_PATCHES)
BINS = 10


def fit_calibration(log_probabilities: list[Floats], labels: NDArray[np.intp], weights: Floats) -> Calibration:
    """Minimise the log loss over each clip cut down to one, two, four and eight excerpts."""
    parts = [rows[spread(count, len(rows))] for count in EXCERPT_COUNTS for rows in log_probabilities]
    means, counts = np.array([rows.mean(axis=0) for rows in parts], float), np.array([[len(rows)] for rows in parts])
    # Platt's soft targets: a few clips, all of them right, must not make the model certain.
    miss = 1 / (len(labels) + 2)
    targets = np.eye(means.shape[1])[np.tile(labels, len(EXCERPT_COUNTS))] * (1 - miss) + miss / means.shape[1]

    def loss(guess: NDArray[np.float64]) -> float:
        probabilities = log_softmax(means * guess[0] * counts / (counts + guess[1]), axis=1)
        return float(-np.average((targets * probabilities).sum(axis=1), weights=np.tile(weights, len(EXCERPT_COUNTS))))

    sharpness, half = minimize(loss, [1, 0.5], bounds=[(0.01, 10), (0, MOST_PATCHES)]).x.round(3)
    return Calibration(sharpness=sharpness, half_excerpts=half)


def calibration_error(confidence: Floats, right: NDArray[np.bool_]) -> float:
    """Expected calibration error of the likeliest class, over equal-width bins (Guo et al. 2017)."""
    gaps = np.bincount(np.minimum((confidence * BINS).astype(int), BINS - 1), confidence - right)
    return float(np.abs(gaps).sum() / len(right))
