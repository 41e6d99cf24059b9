"""Learn a user's own chart, and say how well that went."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from tonearm_hits.chart import Chart
from tonearm_hits.credits import NOBODY
from tonearm_hits.training.dataset import Dataset
from tonearm_hits.training.fit import Recipe, fit_chart
from tonearm_hits.training.metrics import Scores, chart_predictions, score
from tonearm_hits.training.splits import Split, forward_split
from tonearm_shared.problems import InvalidInput

MIN_ROWS = 50
MIN_ROWS_BEFORE_CUT = 20
LEAK_SHARE = 0.95
LEAK_MIN_ARTISTS = 20
# Measured columns such as audio features interact, and repay larger trees than statistics about names do.
LARGE_TREES = Recipe(None, rounds=600, leaves=31, depth=7, learning_rate=0.05)


@dataclass(frozen=True)
class OwnChart:
    chart: Chart
    figures: dict[str, Scores]
    notes: list[str]


def learn_own_chart(data: Dataset, seed: int, steps: int | None) -> OwnChart:
    """Rows marked `test` are only scored, never learnt."""
    learnable = np.flatnonzero(~data.is_test)
    if len(learnable) < MIN_ROWS:
        raise InvalidInput(f"A chart needs at least {MIN_ROWS} training rows with a target; this has {len(learnable)}.")
    notes = []
    if artists_give_the_flag_away(data.take(learnable)):
        notes.append(
            "Artists' names are not used: nearly every artist with a hit has only hits, which shows how the rows "
            "were collected and not what makes a hit."
        )
        data = replace(data, releases=[replace(release, artists=NOBODY) for release in data.releases])
    train = data.take(learnable)
    if not train.has_dates:
        notes.append("The table has no dates that differ, so the order of its rows stands for time.")
    has_names = any(release.artists.main for release in train.releases)
    recipe = replace(LARGE_TREES if data.number_columns else Recipe(None), history="effects" if has_names else None)
    recipe = recipe.tuned(seed, steps)

    forward = forward_split(train)
    if len(forward.train) < MIN_ROWS_BEFORE_CUT:
        raise InvalidInput(
            f"Only {len(forward.train)} rows come before the last date: too few to score forward in time."
        )
    figures = {
        "forward": score(train, [forward], lambda past, future: chart_predictions(fit_chart(past, recipe), future))
    }
    chart = fit_chart(train, recipe)
    if data.is_test.any():
        split = Split(learnable, np.flatnonzero(data.is_test))
        figures["test"] = score(data, [split], lambda _, test: chart_predictions(chart, test))
    if not _beats_the_mean(figures["forward"]):
        notes.append("Forward in time, the model does no better than the mean of the target. Do not rely on it.")
    return OwnChart(chart, figures, notes)


def artists_give_the_flag_away(data: Dataset) -> bool:
    """True of tables whose misses were drawn from other artists than their hits."""
    if not data.is_flag:
        return False
    flags = defaultdict(list)
    for release, flag in zip(data.releases, data.targets, strict=True):
        flags[release.artists.main].append(flag)
    only_hits = [all(each) for each in flags.values() if len(each) > 1 and any(each)]
    return len(only_hits) >= LEAK_MIN_ARTISTS and bool(np.mean(only_hits) >= LEAK_SHARE)


def _beats_the_mean(scores: Scores) -> bool:
    error = "rmse" if "rmse" in scores else "brier"
    return scores[error] < scores[f"{error}_mean"]
