"""Finds the tracks of a table whose title and audio features disagree."""

from pathlib import Path
from typing import Any

import numpy as np
from onnxruntime import InferenceSession
from pydantic import BaseModel

from tonearm_liveness.features import Array
from tonearm_liveness.titles import says_live
from tonearm_liveness.tracks import FEATURES, LIVENESS, feature_matrix
from tonearm_liveness.verdict import is_live, is_outlier
from tonearm_shared.models.cards import Card
from tonearm_shared.models.onnx import open_session
from tonearm_shared.tables import InvalidTable, Table
from tonearm_shared.workers import checkpoint

LIVE_TREES, QUARTILE_TREES, STATISTICS = "live.onnx", "quartile.onnx", "statistics.json"
SAY_NOTHING_ALONE = ("duration_ms", "key", "mode")
BLOCK_ROWS = 5000
DECIMALS = 5


class Statistics(BaseModel):
    """Of the training table, so that no row's answer depends on the others sent with it."""

    mean: list[float]
    deviation: list[float]
    liveness_quartiles: tuple[float, float]

    def standardised(self, features: Array) -> Array:
        """A missing value becomes the mean, as SMOTE's model has never seen one."""
        return np.nan_to_num((features - self.mean) / self.deviation).astype(np.float32)

    def is_quartile_outlier(self, liveness: float, title_live: bool) -> bool:
        low, high = self.liveness_quartiles
        return liveness < low if title_live else liveness > high


def probabilities(trees: InferenceSession, features: Array) -> Array:
    found = np.empty(len(features), np.float32)
    for start in range(0, len(features), BLOCK_ROWS):
        checkpoint()
        rows = slice(start, start + BLOCK_ROWS)
        found[rows] = trees.run(None, {"features": features[rows]})[0][:, 0]
    return found


class FeatureModel:
    def __init__(self, folder: Path, card: Card) -> None:
        self.card = card
        self.live_trees = open_session(folder / LIVE_TREES)
        self.quartile_trees = open_session(folder / QUARTILE_TREES)
        self.statistics = Statistics.model_validate_json((folder / STATISTICS).read_bytes())

    def judge(self, table: Table) -> list[dict[str, Any]]:
        """One `TrackLiveness` for each row, as a dictionary: a table may have 200,000."""
        if len(table) and table.present.isdisjoint(FEATURES):
            raise InvalidTable(f"The table has none of Spotify's audio features: {', '.join(FEATURES)}.")
        features = feature_matrix(table.columns)
        live = probabilities(self.live_trees, features).tolist()
        quartile = probabilities(self.quartile_trees, self.statistics.standardised(features)).tolist()
        missing = np.isnan(features)
        blank, no_liveness = (
            np.asarray(missing[:, ~np.isin(FEATURES, SAY_NOTHING_ALONE)].all(axis=1)).tolist(),
            missing[:, LIVENESS].tolist(),
        )

        answers = []
        for row, (name, album, liveness) in enumerate(
            zip(table["name"], table["album"], table["liveness"], strict=True)
        ):
            checkpoint()
            title_live = says_live(name, album)
            probability = None if blank[row] else round(live[row], DECIMALS)
            by_rule = None
            if liveness is not None and title_live is not None:
                by_rule = self.statistics.is_quartile_outlier(liveness, title_live)
            answers.append(
                {
                    "id": table["id"][row],
                    "name": name,
                    "title_live": title_live,
                    "live_probability": probability,
                    "outlier": None if probability is None else is_outlier(is_live(probability), title_live),
                    "quartile_outlier": by_rule,
                    "quartile_outlier_probability": None if no_liveness[row] else round(quartile[row], DECIMALS),
                    "reason": "no_metadata" if blank[row] else None,
                }
            )
        return answers
