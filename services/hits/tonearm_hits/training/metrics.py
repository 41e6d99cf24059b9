"""Score a way of fitting on held-out releases, beside naive baselines."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from sklearn.metrics import brier_score_loss, roc_auc_score, root_mean_squared_error

from tonearm_hits.chart import Chart
from tonearm_hits.features import Floats, album_sizes
from tonearm_hits.training.dataset import Dataset
from tonearm_hits.training.splits import Split

Scores = dict[str, float]
Predictions = dict[str, Floats]
Predictor = Callable[[Dataset, Dataset], Predictions]
"""From training and test rows to arrays for the test rows, by name. `low` and `high` bound `model`."""


def chart_predictions(chart: Chart, test: Dataset) -> Predictions:
    """The test rows as one request."""
    forecast = chart.forecast(test.releases, album_sizes(test.releases))
    if forecast.low is None or forecast.high is None:
        return {"model": forecast.values}
    return {"model": forecast.values, "low": forecast.low, "high": forecast.high}


def naive_predictions(train: Dataset, test: Dataset) -> Predictions:
    """The mean target, and the mean of the same artists' releases where there are any."""
    by_artists = defaultdict(list)
    for release, target in zip(train.releases, train.targets, strict=True):
        by_artists[release.artists.main].append(target)
    by_artists.pop((), None)
    mean = train.targets.mean()
    naive = {"mean": np.full(len(test), mean)}
    if by_artists:
        naive["artist_mean"] = np.array([np.mean(by_artists.get(r.artists.main, mean)) for r in test.releases])
    return naive


def score(data: Dataset, splits: Sequence[Split], predict: Predictor) -> Scores:
    """Scores over the test rows of all splits together."""
    parts, new_artist = [], []
    for split in splits:
        train, test = data.take(split.train), data.take(split.test)
        parts.append(predict(train, test) | naive_predictions(train, test))
        seen = {name for release in train.releases for name in release.artists.everyone}
        new_artist += [seen.isdisjoint(release.artists.everyone) for release in test.releases]
    pooled = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    targets = np.concatenate([data.targets[split.test] for split in splits])
    low, high = pooled.pop("low", None), pooled.pop("high", None)

    scores: Scores = {}
    for name, predicted in pooled.items():
        suffix = "" if name == "model" else f"_{name}"
        if not data.is_flag:
            scores[f"rmse{suffix}"] = root_mean_squared_error(targets, predicted)
            continue
        if len(set(targets)) > 1:
            scores[f"auc{suffix}"] = roc_auc_score(targets, predicted)
        scores[f"brier{suffix}"] = brier_score_loss(targets, predicted, pos_label=1)
    if low is not None and high is not None:
        covered, widths = (low <= targets) & (targets <= high), high - low
        scores |= {"coverage": covered.mean(), "width": widths.mean()}
        if any(new_artist):
            scores |= {
                "coverage_new_artist": covered[new_artist].mean(),
                "width_new_artist": widths[new_artist].mean(),
            }
    return {"rows": len(targets), **scores}
