"""LightGBM's trees: scores, and SHAP values for large tables."""

import sys
import threading
from collections.abc import Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tonearm_hits.features import Floats
from tonearm_shared.workers import checkpoint

if TYPE_CHECKING:
    import lightgbm

# LightGBM imports these where they are installed, for wrappers that Tonearm does not use: a second and 100 MB.
UNUSED_BY_LIGHTGBM = ("sklearn", "pandas")
MIN_ROWS_TO_GROUP = 500


class Split(NamedTuple):
    feature: int
    threshold: float
    missing_goes_left: bool


class Trees:
    """A model in LightGBM's text format."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._booster = _booster_class()(model_str=text)
        # Each prediction writes its settings into the booster before it reads the trees.
        self._lock = threading.Lock()

    def scores(self, matrix: Floats) -> Floats:
        """The raw score of each row of (rows, features)."""
        return self._predict(matrix, raw_score=True)

    def contributions(self, matrix: Floats) -> Floats:
        """SHAP values (features + 1, rows), the last being the expected score. A row's values sum to its score.

        Rows that fall on the same side of each of a tree's splits get the same values from it. A small tree has few
        such groups, so LightGBM is asked about one row of each.
        """
        if len(matrix) < MIN_ROWS_TO_GROUP:
            return self._predict(matrix, pred_contrib=True).T
        columns, total = np.ascontiguousarray(matrix.T), np.zeros((matrix.shape[1] + 1, len(matrix)))
        for number, splits in enumerate(self._splits):
            checkpoint()
            sides = np.zeros(len(matrix), np.min_scalar_type(2 ** len(splits)))
            for feature, threshold, missing_goes_left in splits:
                sides += sides
                sides += columns[feature] > threshold if missing_goes_left else ~(columns[feature] <= threshold)
            _, firsts, group_of = np.unique(sides, return_index=True, return_inverse=True)
            values = self._predict(matrix[firsts], pred_contrib=True, start_iteration=number, num_iteration=1)
            for feature in {split.feature for split in splits}:
                total[feature] += values[:, feature].take(group_of)
            total[-1] += values[0, -1]
        return total

    @cached_property
    def _splits(self) -> list[list[Split]]:
        return [list(_splits_under(tree["tree_structure"])) for tree in self._booster.dump_model()["tree_info"]]

    def _predict(self, matrix: Floats, **options: Any) -> Floats:
        with self._lock:
            return np.asarray(self._booster.predict(matrix, num_threads=1, **options))


def _splits_under(node: dict[str, Any]) -> Iterator[Split]:
    if "split_feature" in node:
        # A feature that training never saw missing is read as zero.
        goes_left = node["default_left"] if node["missing_type"] == "NaN" else node["threshold"] >= 0
        yield Split(node["split_feature"], node["threshold"], goes_left)
        yield from _splits_under(node["left_child"])
        yield from _splits_under(node["right_child"])


@cache
def _booster_class() -> "type[lightgbm.Booster]":
    hidden = [name for name in UNUSED_BY_LIGHTGBM if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden, None))  # type: ignore[arg-type]  # None makes an import fail
    try:
        from lightgbm import Booster
    finally:
        for name in hidden:
            sys.modules.pop(name, None)
    return Booster
