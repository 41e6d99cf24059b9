"""The model of `live_probability`: XGBoost on Spotify's features, with titles as labels."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import ParameterGrid

from tonearm_liveness.titles import says_live
from tonearm_liveness.tracks import FEATURES, feature_matrix
from tonearm_liveness.verdict import LIVE_SHARE
from tonearm_shared.dsp.arrays import Flags, Floats
from tonearm_shared.training.folds import grouped_folds

TREES = 300
GRID = {"max_depth": [3, 5], "min_child_weight": [5, 30]}
FIXED = {
    "objective": "binary:logistic",
    "eta": 0.04,
    "subsample": 0.7,
    "colsample_bytree": 0.6,
    "reg_lambda": 20,
    "max_bin": 64,
    "monotone_constraints": "(1)",  # more `liveness` never means less live
    "nthread": 1,
}
GAPPED_WEIGHT = 0.2  # of the copies with gaps, beside whole rows
GAPPED_STUDIO_SHARE = 0.25  # studio rows abound, so few need a copy


@dataclass(frozen=True)
class Tracks:
    features: Floats
    names: list[str]
    live: Flags
    artists: NDArray[np.str_]


def read_tracks(data: Path, split: str) -> Tracks:
    rows = pd.read_csv(
        data / "liveness/tracks.csv.gz", keep_default_na=False, na_values={name: [""] for name in FEATURES}
    )
    rows = rows[rows.split == split]
    live = [bool(says_live(name, album)) for name, album in zip(rows["name"], rows.album, strict=True)]
    return Tracks(feature_matrix(rows), list(rows["name"]), np.array(live), rows.artist_key.to_numpy(str))


def ranking_metrics(live: Flags, scores: Floats) -> dict[str, float]:
    return {"auc": roc_auc_score(live, scores), "average_precision": average_precision_score(live, scores)}


def fit_live_trees(features: Floats, live: Flags, settings: dict[str, Any], rounds: int, seed: int) -> xgboost.Booster:
    """Weighted to the share of live tracks that Tonearm is calibrated for, and taught what to do with gaps."""
    rng = np.random.default_rng(seed)
    weights = np.where(live, LIVE_SHARE / live.mean(), (1 - LIVE_SHARE) / (1 - live.mean()))
    copied = live | (rng.random(len(live)) < GAPPED_STUDIO_SHARE)
    gapped = features[copied]
    gapped[rng.random(gapped.shape) < rng.uniform(0.1, 0.9, (len(gapped), 1))] = np.nan
    gapped_weights = weights[copied] * GAPPED_WEIGHT / np.where(live[copied], 1, GAPPED_STUDIO_SHARE)
    rows = xgboost.DMatrix(
        np.vstack([features, gapped]), np.r_[live, live[copied]], weight=np.r_[weights, gapped_weights], nthread=1
    )
    return xgboost.train({**FIXED, **settings, "seed": seed}, rows, rounds)


def choose_settings(tracks: Tracks, rounds: int, seed: int) -> tuple[dict[str, Any], dict[str, float]]:
    """The grid's best settings in folds by artist, and their metrics there."""
    folds = grouped_folds(tracks.artists, seed=seed)
    tried = []
    for settings in ParameterGrid(GRID):
        scores = np.zeros(len(tracks.live), np.float32)
        for fitted, scored in folds:
            trees = fit_live_trees(tracks.features[fitted], tracks.live[fitted], settings, rounds, seed)
            scores[scored] = trees.inplace_predict(tracks.features[scored])
        tried.append((settings, ranking_metrics(tracks.live, scores)))
    return max(tried, key=lambda trial: sum(trial[1].values()))
