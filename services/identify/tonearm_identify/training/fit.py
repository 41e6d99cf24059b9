"""Fitting the verifier."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import brier_score_loss, log_loss
from sklearn.neural_network import MLPClassifier

from tonearm_identify.matching.lookup import MATCH_LOG_ODDS
from tonearm_identify.matching.verifier import Verifier
from tonearm_identify.training.examples import FEATURES, LABEL, RIGHT, SONG
from tonearm_shared.training.cache import Arrays
from tonearm_shared.training.folds import grouped_folds

NETWORKS, HIDDEN_UNITS, DECAY, STEPS = 5, 12, 2.0, 200
PRIOR_LOG_ODDS = 1.0  # the examples hold far more convincing wrong passages than real queries meet


def fit(rows: NDArray[Any], seed: int, steps: int) -> Arrays:
    """Several small networks, laid side by side as one that gives their mean log-odds."""
    labels, features = rows[:, LABEL] == RIGHT, rows[:, FEATURES]
    mean, scale = features.mean(axis=0), features.std(axis=0) + 1e-6
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        networks = [
            MLPClassifier((HIDDEN_UNITS,), solver="lbfgs", alpha=DECAY, max_iter=steps, random_state=seed + n).fit(
                (features - mean) / scale, labels
            )
            for n in range(NETWORKS)
        ]
    return {
        "mean": mean,
        "scale": scale,
        "hidden": np.hstack([network.coefs_[0] for network in networks]),
        "hidden_bias": np.hstack([network.intercepts_[0] for network in networks]),
        "output": np.vstack([network.coefs_[1] for network in networks]).ravel() / NETWORKS,
        "bias": np.mean([network.intercepts_[1] for network in networks]) + PRIOR_LOG_ODDS,
    }


def cross_validate(rows: NDArray[Any], seed: int, steps: int) -> dict[str, Any]:
    """Figures over hypotheses, in folds by the clip's song."""
    songs, labels, features = rows[:, SONG], rows[:, LABEL] == RIGHT, rows[:, FEATURES]
    log_odds = np.empty(len(rows))
    for train, held in grouped_folds(songs, seed=seed):
        log_odds[held] = Verifier(fit(rows[train], seed, steps)).log_odds(features[held])
    probabilities = expit(log_odds)
    accepted = log_odds >= MATCH_LOG_ODDS
    bands = {
        f"{low}-{high}": (probabilities > low) & (probabilities <= high)
        for low, high in ((0.5, 0.9), (0.9, 0.99), (0.99, 1))
    }
    return {
        "right_hypotheses": int(labels.sum()),
        "wrong_hypotheses": int((~labels).sum()),
        "right_accepted": _share(accepted[labels]),
        "wrong_accepted": _share(accepted[~labels]),
        "log_loss": round(log_loss(labels, probabilities), 4),
        "brier": round(brier_score_loss(labels, probabilities), 4),
        "right_at_confidence": {name: _share(labels[band]) for name, band in bands.items() if band.any()},
    }


def _share(flags: NDArray[np.bool_]) -> float:
    return round(float(flags.mean()), 4)
