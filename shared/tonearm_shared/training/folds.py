"""Cross-validation folds that keep each artist, album or song on one side."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

from tonearm_shared.problems import InvalidInput

FOLDS = 5

Indices = NDArray[np.intp]
Fold = tuple[Indices, Indices]  # the rows to fit, and the rows to score


def grouped_folds(groups: ArrayLike, labels: ArrayLike | None = None, seed: int = 0, count: int = FOLDS) -> list[Fold]:
    """Every row is scored once. With `labels`, each fold also gets its share of each; with few groups, fewer folds."""
    groups = np.asarray(groups)
    if (count := min(count, len(np.unique(groups)))) < 2:
        raise InvalidInput("Cross-validation needs recordings of at least two artists or songs.")
    splitter = (GroupKFold if labels is None else StratifiedGroupKFold)(count, shuffle=True, random_state=seed)
    return [(fit, held) for fit, held in splitter.split(groups, labels, groups) if len(held)]
