"""Weighs the cues on real live and studio clips, and measures the result in folds by artist."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from onnxruntime import InferenceSession
from scipy.optimize import minimize
from scipy.special import logit, logsumexp
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.utils.class_weight import compute_sample_weight

from tonearm_liveness.evidence import Sign, Weighing, cues, without_silence
from tonearm_liveness.features import RATE
from tonearm_liveness.listening import listen
from tonearm_liveness.verdict import LIVE_SHARE
from tonearm_shared.audio.decode import load

Scores = NDArray[np.float64]

FOLDS = 5
SIGNS = {"crowd": ["crowd_peak"], "stage": ["crowd_mean", "stage_mean", "fastest_decay_db"]}
SHRINKAGE = 0.1  # of the squared slopes
RESAMPLES = 1000


def cues_of(network: InferenceSession, paths: Iterable[Path]) -> pd.DataFrame:
    rows = []
    for path in paths:
        with load(path, RATE) as recording:
            rows.append(cues(without_silence(listen(network, recording))))
    return pd.DataFrame(rows)


def fit_weighing(labelled: pd.DataFrame, live: Scores, studio: pd.DataFrame) -> Weighing:
    """`studio` is ordinary library music, which pins down how seldom a studio track gives strong cues."""
    table, truth = pd.concat([labelled, studio]), np.r_[live, np.zeros(len(studio))]
    mean, deviation = table.mean(), table.std()
    # Some twenty live artists cannot teach a weight for each cue, so the cues of a sign count alike.
    strengths = np.array([((table - mean) / deviation)[names].mean(axis=1) for names in SIGNS.values()])
    balance = compute_sample_weight("balanced", truth)

    def loss(parameters: Scores) -> float:
        slopes, biases = parameters.reshape(2, -1, 1)
        logits = logsumexp(slopes * strengths + biases, axis=0)
        return float(balance @ (np.logaddexp(0, logits) - truth * logits) + SHRINKAGE * np.square(slopes).sum())

    bounds = [(0, None)] * len(SIGNS) + [(None, None)] * len(SIGNS)
    slopes, biases = minimize(loss, np.repeat([1.0, -1.0], len(SIGNS)), bounds=bounds).x.reshape(2, -1)
    signs = {}
    for (sign, names), slope, bias in zip(SIGNS.items(), slopes, biases, strict=True):
        weights = slope / len(names) / deviation[names]
        library_bias = bias - weights @ mean[names] + logit(LIVE_SHARE)
        signs[sign] = Sign(weights=weights.round(5).to_dict(), bias=round(library_bias, 5))
    ranges = {name: (round(column.min(), 3), round(column.max(), 3)) for name, column in table.items()}
    return Weighing(signs=signs, ranges=ranges)


def artist_folds(clips: pd.DataFrame, seed: int) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """The rows to fit and the rows to score, for each fold."""
    folds = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed)
    for fitted, scored in folds.split(clips, clips.live, clips.artist):
        yield fitted[clips.may_fit.to_numpy()[fitted]], scored


def out_of_fold(clips: pd.DataFrame, labelled: pd.DataFrame, studio: pd.DataFrame, seed: int) -> Scores:
    scores = np.zeros(len(clips))
    for fitted, scored in artist_folds(clips, seed):
        weighing = fit_weighing(labelled.iloc[fitted], clips.live.to_numpy()[fitted], studio)
        scores[scored] = [weighing.probability(row) for row in labelled.iloc[scored].to_dict("records")]
    return scores


def auc_with_interval(clips: pd.DataFrame, seed: int) -> dict[str, float]:
    """The 95% interval resamples artists, since one artist's clips stand or fall together."""
    rng, artists = np.random.default_rng(seed), list(clips.groupby("artist").indices.values())
    live, scores = clips.live.to_numpy(), clips.score.to_numpy()
    draws = (
        np.concatenate([artists[i] for i in rng.integers(len(artists), size=len(artists))]) for _ in range(RESAMPLES)
    )
    low, high = np.percentile([roc_auc_score(live[d], scores[d]) for d in draws if np.ptp(live[d])], [2.5, 97.5])
    return {"live": int(live.sum()), "clips": len(live), "auc": roc_auc_score(live, scores), "low": low, "high": high}


def clip_figures(clips: pd.DataFrame, scores: Scores, seed: int) -> dict[str, dict[str, float]]:
    clips = clips.assign(score=scores)
    tracks = clips.groupby("track").agg({"artist": "first", "live": "first", "score": "max"})
    parts = {"all clips": clips, "tracks, by their likelier clip": tracks}
    parts |= {f"{column} {name}": part for column in ("position", "style") for name, part in clips.groupby(column)}
    return {name: auc_with_interval(part, seed) for name, part in parts.items() if part.live.nunique() > 1}
