"""The two shipped charts: their data, their cards, and how each is measured."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tonearm_hits.artist_history import QUARTER_DAYS, SETTLING_QUARTERS, ArtistHistory
from tonearm_hits.baseline.zalo_challenge import published_ranks
from tonearm_hits.chart import FORMAT, Chart
from tonearm_hits.training.dataset import Dataset
from tonearm_hits.training.fit import Recipe, fit_chart
from tonearm_hits.training.fit_history import fit_artist_history
from tonearm_hits.training.metrics import Predictions, Scores, chart_predictions, score
from tonearm_hits.training.splits import album_folds, forward_split, period_of, random_folds
from tonearm_shared.models.cards import Card

ZALO_FILE, HOT100_FILE = "zalo.csv", "hot100.csv.gz"
ZALO_RECIPE, HOT100_RECIPE = Recipe("effects"), Recipe("careers", rounds=30, learning_rate=0.06)
COMMAND = "tonearm train hits --data DATA/hits --out services/hits/tonearm_hits/models"

ZALO_CARD = Card(
    name="zalo",
    format=FORMAT,
    method="A mixed model of artist, composer, album, song and date effects, then LightGBM; conformal intervals.",
    data="8,170 songs on Zing MP3, July 2017 to December 2018, from the Zalo AI Challenge 2019. Credit: Zalo AI.",
    licence="The data states no licence. Treat the model as for research and other non-commercial use.",
    limits="One market and 17 months. It knows names, dates and tags, and has not heard the music.",
    command=COMMAND,
)
HOT100_CARD = Card(
    name="hot100",
    format=FORMAT,
    method="Ridge regression and LightGBM on each artist's fading totals of entries and peaks; conformal intervals.",
    data="32,554 songs of the Billboard Hot 100, 1958 to 2026, with their peak position in tens. Credit: Billboard.",
    licence="The data states no licence. Treat the model as for research and other non-commercial use.",
    limits=(
        "Every song here charted: a rank says how high a song may go if it charts at all, and says it loosely. "
        "A release dated within the data is ranked as the artist's next one."
    ),
    command=COMMAND,
)


def zalo_metrics(
    data: Dataset, recipe: Recipe, *, folds: bool, published: bool = False
) -> Iterator[tuple[str, Scores]]:
    """Everything is fitted again inside each fold."""

    def predict(train: Dataset, test: Dataset) -> Predictions:
        baseline = {"published": published_ranks(train, test, recipe.seed)} if published else {}
        return chart_predictions(fit_chart(train, recipe), test) | baseline

    yield "forward", score(data, [forward_split(data)], predict)
    if folds:
        yield "random", score(data, random_folds(data, np.random.default_rng(recipe.seed)), predict)
        yield "by_album", score(data, album_folds(data, np.random.default_rng(recipe.seed)), predict)


def hot100_metrics(data: Dataset, recipe: Recipe) -> Iterator[tuple[str, Scores]]:
    """The latest fifth, with trees and intervals from the songs that had peaked before it began.

    It is scored three ways: with the artists' records and the ridge weights kept up to date, with only the records
    kept up to date, and with everything as it stood at the start.
    """
    forward = forward_split(data)
    is_settled = data.days < data.days[forward.test].min() - SETTLING_QUARTERS * QUARTER_DAYS
    splits = [replace(forward, train=np.flatnonzero(is_settled))]
    frozen = fit_chart(data.take(splits[0].train), recipe)
    # Each release reads these only as they stood on its own date.
    _, dated = fit_artist_history(data.releases, data.targets)
    layout = frozen.layout.model_copy(update={"period": period_of(data.days)})
    assert isinstance(frozen.history, ArtistHistory)
    old_weights = replace(dated, weights=frozen.history.weights, means=frozen.history.means)

    def scores(chart: Chart) -> Scores:
        return score(data, splits, lambda _, test: chart_predictions(chart, test))

    yield "forward", scores(Chart(layout, dated, frozen.trees))
    yield "forward_old_weights", scores(Chart(layout, old_weights, frozen.trees))
    yield "forward_old_records", scores(frozen)
