"""Fits the two signs of a live recording to real live and studio clips."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from onnxruntime import InferenceSession
from scipy.optimize import minimize
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold

from tonearm_liveness.evidence import Scores, Weighing, cues, either_sign, without_silence
from tonearm_liveness.features import RATE
from tonearm_liveness.listening import listen
from tonearm_liveness.training.folds import FOLDS, artist_folds
from tonearm_liveness.verdict import LIVE_SHARE
from tonearm_shared.audio.decode import load

STRENGTHS = (10, 30, 100, 300)  # of the data beside the ridge penalty
SHRINKAGE = 0.0003  # of the squared slopes


def cues_of(network: InferenceSession, paths: Iterable[Path]) -> Scores:
    rows = []
    for path in paths:
        with load(path, RATE) as recording:
            rows.append(cues(without_silence(listen(network, recording))))
    return np.array(rows)


def shares(clips: pd.DataFrame, studio_rows: int) -> Scores:
    """Half for live clips, and a quarter each for studio clips and the library. Prolific artists count for less."""
    weights = clips.groupby(["artist", "live"]).live.transform("size") ** -0.5
    weights *= (1 + clips.live) / 4 / weights.groupby(clips.live).transform("sum")
    return np.append(weights, np.full(studio_rows, 1 / 4 / studio_rows))


def fit_stage(table: Scores, live: Scores, share: Scores, artists: NDArray[np.intp]) -> tuple[Scores, float, Scores]:
    """A logistic regression's weights and bias, and its logits for artists that it was not fitted on."""
    mean, deviation = table.mean(axis=0), table.std(axis=0) + 1e-6
    table = (table - mean) / deviation

    def fit(strength: float, rows: NDArray[np.intp]) -> LogisticRegression:
        return LogisticRegression(C=strength, max_iter=1000).fit(table[rows], live[rows], share[rows])

    unseen = {strength: np.zeros(len(table)) for strength in STRENGTHS}
    for fitted, scored in StratifiedGroupKFold(FOLDS).split(table, live, artists):
        for strength, logits in unseen.items():
            logits[scored] = fit(strength, fitted).decision_function(table[scored])
    best = max(STRENGTHS, key=lambda strength: roc_auc_score(live, unseen[strength], sample_weight=share))
    model = fit(best, np.arange(len(table)))
    weights = model.coef_[0] / deviation
    return weights, float(model.intercept_[0] - weights @ mean), unseen[best]


def fit_weighing(clips: pd.DataFrame, labelled: Scores, studio: Scores) -> Weighing:
    """`studio` holds the cues of ordinary library music, which pins down how seldom a studio track sounds live."""
    table, live, share = np.r_[labelled, studio], np.r_[clips.live, np.zeros(len(studio))], shares(clips, len(studio))
    artists = np.r_[pd.factorize(clips.artist)[0], -1 - np.arange(len(studio))]
    weights, bias, unseen = fit_stage(table, live, share, artists)
    strengths = np.array([table[:, 0], unseen])
    prior = logit(LIVE_SHARE)

    def loss(parameters: Scores) -> float:
        slopes, biases = parameters.reshape(2, 2, 1)
        crowd, stage = slopes * strengths + biases
        logits = either_sign(crowd, stage, table[:, 0]) - prior
        return float(share @ (np.logaddexp(0, logits) - live * logits) + SHRINKAGE * np.square(slopes).sum())

    slopes, biases = minimize(loss, [1, 1, -4, -4], bounds=[(0, None)] * 2 + [(None, None)] * 2).x.reshape(2, 2)
    return Weighing(
        crowd_slope=round(slopes[0], 5),
        crowd_bias=round(biases[0], 5),
        stage_weights=(slopes[1] * weights).round(5).tolist(),
        stage_bias=round(slopes[1] * bias + biases[1], 5),
    )


def out_of_fold(clips: pd.DataFrame, labelled: Scores, studio: Scores, seed: int) -> Scores:
    """Each clip's probability from a weighing for which everything was fitted and chosen without its artist."""
    scores = np.zeros(len(clips))
    for fitted, scored in artist_folds(clips, seed):
        weighing = fit_weighing(clips.iloc[fitted], labelled[fitted], studio)
        scores[scored] = [weighing.probability(row) for row in labelled[scored]]
    return scores
