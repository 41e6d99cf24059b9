"""Fit a chart: statistics, trees on held-out examples of them, and intervals on held-out trees."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import lightgbm
import numpy as np

from tonearm_hits.chart import Chart, History, Layout
from tonearm_hits.features import EFFECT, FAMILIARITY, START, Floats
from tonearm_hits.intervals import Intervals
from tonearm_hits.releases import to_date
from tonearm_hits.training.dataset import Dataset
from tonearm_hits.training.examples import Examples, effect_examples, plain_examples
from tonearm_hits.training.fit_history import fit_artist_history
from tonearm_hits.training.splits import Split, group_folds, numbered_folds, period_of, time_shares
from tonearm_hits.trees import Trees
from tonearm_shared.problems import InvalidInput

CROSS_FITS = 3
TIME_BLOCKS = 9
MAX_BLOCK_DAYS = 120
PATIENCE_ROUNDS = 30
# Trees that saw these would carry the last months' level and rhythm on for ever. The effects let them fade.
LEFT_TO_EFFECTS = ("release date: day", "day of the month")
# The linear part changes with time, and a weekly chart's dates say nothing about the weekday of a release.
LEFT_TO_ARTIST_HISTORY = ("release date: day", "time of release", START, EFFECT)
LIGHTGBM = {"verbosity": -1, "num_threads": 1, "deterministic": True, "force_col_wise": True}


@dataclass(frozen=True)
class Recipe:
    """The cost of explaining a row grows with rounds, leaves and the square of depth, so all three are small."""

    history: Literal["effects", "careers"] | None
    rounds: int = 110
    leaves: int = 11
    depth: int = 4
    learning_rate: float = 0.08
    seed: int = 0

    def tuned(self, seed: int, steps: int | None) -> Self:
        """With the command's options."""
        return replace(self, seed=seed, rounds=steps or self.rounds)


def fit_chart(data: Dataset, recipe: Recipe) -> Chart:
    rng = np.random.default_rng(recipe.seed)
    history: History
    if recipe.history == "effects":
        history, examples = effect_examples(data, rng)
    elif recipe.history == "careers":
        history, dated = fit_artist_history(data.releases, data.targets)
        examples = plain_examples(data, dated)
    else:
        history, examples = None, plain_examples(data, None)

    hidden = _hidden_from_trees(data, recipe)
    features = {
        name: values
        for name, values in examples.features.items()
        if len(np.unique(values)) > 1 and not any(part in name for part in hidden)
    }
    if not features:
        raise InvalidInput("The table has nothing to learn from: give it artists, dates or columns of numbers.")
    matrix, targets = np.column_stack(list(features.values())), data.targets[examples.rows]
    start = None if data.is_flag else examples.features.get(START)
    # The trees are not taught the drift, but the intervals below must cover it.
    table = lightgbm.Dataset(matrix, targets if data.is_flag else targets - examples.drift, init_score=start)
    parameters = _parameters(data, recipe)

    folds = _cross_fit_folds(data, examples, rng)
    crossed = lightgbm.cv(
        parameters,
        table,
        recipe.rounds,
        folds=[(fold.train, fold.test) for fold in folds],
        callbacks=[lightgbm.early_stopping(PATIENCE_ROUNDS, verbose=False)],
        return_cvbooster=True,
    )["cvbooster"]
    assert isinstance(crossed, lightgbm.CVBooster)
    rounds = crossed.best_iteration if crossed.best_iteration > 0 else recipe.rounds
    intervals = None
    if not data.is_flag:
        held_out = np.zeros(len(targets)) if start is None else start.copy()
        for fold, trees in zip(folds, crossed.boosters, strict=True):
            held_out[fold.test] += np.asarray(trees.predict(matrix[fold.test], num_iteration=rounds, num_threads=1))
        intervals = _calibrate(held_out, targets, examples)

    layout = Layout(
        history=recipe.history,
        features=list(features),
        number_columns=list(data.number_columns),
        fills={name: float(np.median(values)) for name, values in features.items() if np.isfinite(values).all()},
        centres={name: float(values.mean()) for name, values in examples.features.items() if EFFECT in name},
        period=period_of(data.days),
        intervals=intervals,
    )
    return Chart(layout, history, Trees(lightgbm.train(parameters, table, rounds).model_to_string()))


def _hidden_from_trees(data: Dataset, recipe: Recipe) -> tuple[str, ...]:
    hidden = {"effects": LEFT_TO_EFFECTS, "careers": LEFT_TO_ARTIST_HISTORY, None: ()}[recipe.history]
    # A year or a month is read as its first day, whose weekday says nothing.
    has_days = any(to_date(release.day).day > 1 for release in data.releases if release.is_dated)
    return hidden if has_days else (*hidden, "time of release: weekday")


def _parameters(data: Dataset, recipe: Recipe) -> dict[str, Any]:
    return LIGHTGBM | {
        "seed": recipe.seed,
        "objective": "binary" if data.is_flag else "regression",
        "learning_rate": recipe.learning_rate,
        "num_leaves": recipe.leaves,
        "max_depth": recipe.depth,
        "min_data_in_leaf": int(np.clip(len(data) // 20, 5, 60)),
        "feature_fraction": 0.4,
        "lambda_l2": 10,
        "max_bin": 127,
        "feature_pre_filter": False,
    }


def _cross_fit_folds(data: Dataset, examples: Examples, rng: np.random.Generator) -> list[Split]:
    """Whole stretches of time are held out, or the trees would learn each week's ranks and look too sure."""
    span = np.nanmax(data.days) - np.nanmin(data.days) if data.has_dates else 0
    count = max(TIME_BLOCKS, span // MAX_BLOCK_DAYS)
    blocks = np.unique((time_shares(data) * count).astype(int), return_inverse=True)[1]
    if blocks.max() + 1 < TIME_BLOCKS:
        # Dates as coarse as years leave no weeks to learn, and too few blocks.
        return group_folds(examples.rows, rng, CROSS_FITS)
    return numbered_folds(blocks[examples.rows] % CROSS_FITS, CROSS_FITS)


def _calibrate(predicted: Floats, targets: Floats, examples: Examples) -> Intervals:
    predicted = np.clip(predicted, targets.min(), targets.max())
    return Intervals.calibrate(predicted, targets, examples.timing, examples.features[FAMILIARITY].astype(int))
