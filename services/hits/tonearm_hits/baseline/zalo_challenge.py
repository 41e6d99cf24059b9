"""The method that came second in the 2019 Zalo AI Challenge, as a yardstick for the served one.

Flags from tags, albums from equal release times, label and target encodings, a loss weighted by rank, and the mean
of ten LightGBM models on folds by album. Every encoding is fitted inside its fold.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import lightgbm
import numpy as np
from numpy.typing import NDArray

from tonearm_hits.features import Floats, own_features
from tonearm_hits.releases import Release, to_date
from tonearm_hits.training.dataset import Dataset
from tonearm_hits.training.fit import LIGHTGBM, PATIENCE_ROUNDS
from tonearm_hits.training.splits import album_folds

PRIOR_SONGS = 1
ENCODING_FOLDS = 5
MAX_ROUNDS = 400
PARAMETERS = LIGHTGBM | {"learning_rate": 0.12, "num_leaves": 31, "feature_fraction": 0.5, "max_bin": 127}

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Encoded:
    """Training and test rows together: `groups` numbers each row's artist, composer, album and genre."""

    plain: Floats
    groups: list[Rows]
    targets: Floats

    def matrix(self, rows: Rows, known: Rows) -> Floats:
        """Features of `rows`, with encodings from the rows `known` alone."""
        mean, columns = self.targets[known].mean(), []
        for group in self.groups:
            counts = np.bincount(group[known], minlength=group.max() + 1)
            sums = np.bincount(group[known], self.targets[known], len(counts))
            is_seen = counts > 0
            labels = np.where(is_seen, is_seen.cumsum(), np.nan)
            means = np.where(is_seen, (sums + PRIOR_SONGS * mean) / (counts + PRIOR_SONGS), np.nan)
            columns += [labels[group[rows]], means[group[rows]], counts[group[rows]]]
        return np.column_stack([self.plain[rows], *columns])


def _groups(releases: Sequence[Release]) -> list[Rows]:
    keys = (
        [",".join(r.artists.everyone) for r in releases],
        [",".join(r.composers) for r in releases],
        [r.day for r in releases],
        [f"{r.album}|{r.artists.everyone}" for r in releases],
        [r.genre for r in releases],
    )
    return [np.unique(np.array(key), return_inverse=True)[1] for key in keys]


def published_ranks(train: Dataset, test: Dataset, seed: int = 0) -> Floats:
    rng = np.random.default_rng(seed)
    releases = train.releases + test.releases
    groups = _groups(releases)
    album_sizes = np.bincount(groups[2])[groups[2]].astype(float)
    calendar = [(date.month, date.day) for date in (to_date(release.day) for release in releases)]
    plain = np.column_stack([*own_features(releases, album_sizes, ()).values(), np.array(calendar)])
    encoded = Encoded(plain, groups, train.targets)
    _, rank_of, counts = np.unique(train.targets, return_inverse=True, return_counts=True)
    weights = counts.mean() / counts[rank_of]

    ranks = []
    for fold in album_folds(train, rng):
        # A row's own rank must not be in its encodings, or the trees would trust them blindly.
        parts = np.array_split(rng.permutation(fold.train), ENCODING_FOLDS)
        rows = np.concatenate(parts)
        matrix = np.vstack([encoded.matrix(part, np.setdiff1d(fold.train, part)) for part in parts])
        fitting = lightgbm.Dataset(matrix, train.targets[rows], weight=weights[rows])
        stopping = fitting.create_valid(encoded.matrix(fold.test, fold.train), train.targets[fold.test])
        callbacks = [lightgbm.early_stopping(PATIENCE_ROUNDS, verbose=False)]
        trees = lightgbm.train(PARAMETERS | {"seed": seed}, fitting, MAX_ROUNDS, [stopping], callbacks=list(callbacks))
        ranks.append(np.asarray(trees.predict(encoded.matrix(np.arange(len(train), len(releases)), fold.train))))
    return np.asarray(np.mean(ranks, axis=0).clip(train.targets.min(), train.targets.max()))
