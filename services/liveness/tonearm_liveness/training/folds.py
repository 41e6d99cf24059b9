"""Folds by artist over the real clips, and the figures that are measured in them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold

from tonearm_liveness.evidence import Scores

FOLDS = 5
RESAMPLES = 1000


def artist_folds(clips: pd.DataFrame, seed: int) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """The rows to fit and the rows to score, for each fold."""
    folds = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed)
    for fitted, scored in folds.split(clips, clips.live, clips.artist):
        yield fitted[clips.may_fit.to_numpy()[fitted]], scored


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
