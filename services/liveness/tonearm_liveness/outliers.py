"""Finds the tracks of a table whose title and audio features disagree."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from onnxruntime import InferenceSession
from pydantic import BaseModel

from tonearm_liveness.titles import says_live
from tonearm_liveness.tracks import FEATURES, feature_matrix
from tonearm_liveness.verdict import is_live, is_outlier
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.models.cards import Card
from tonearm_shared.models.onnx import open_session
from tonearm_shared.tables import InvalidTable, Table
from tonearm_shared.tables.cells import quote
from tonearm_shared.tables.spotify import ANALYSIS_MARK, audio_features
from tonearm_shared.workers import Workers, checkpoint

LIVE_TREES, QUARTILE_TREES, STATISTICS = "live.onnx", "quartile.onnx", "statistics.json"
# Duration, key and mode say next to nothing. With fewer of the others, every track gets about the same probability.
TELLING = tuple(name for name in FEATURES if name not in ("liveness", "duration_ms", "key", "mode"))
MIN_WITHOUT_LIVENESS = 6
MAX_NAMED_COLUMNS = 30
BLOCK_ROWS = 10_000
DECIMALS = 5


class Statistics(BaseModel):
    """Of the training table, so that no row's answer depends on the others sent with it."""

    mean: list[float]
    deviation: list[float]
    liveness_quartiles: tuple[float, float]

    def standardised(self, features: Floats) -> Floats:
        """A missing value becomes the mean, as SMOTE's model has never seen one."""
        return np.nan_to_num((features - self.mean) / self.deviation).astype(np.float32)

    def is_quartile_outlier(self, liveness: float, title_live: bool) -> bool:
        low, high = self.liveness_quartiles
        return liveness < low if title_live else liveness > high


def probabilities(trees: InferenceSession, features: Floats) -> Floats:
    found = np.empty(len(features), np.float32)
    for start in range(0, len(features), BLOCK_ROWS):
        checkpoint()
        rows = slice(start, start + BLOCK_ROWS)
        found[rows] = trees.run(None, {"features": features[rows]})[-1][:, -1]
    return found


class FeatureModel:
    def __init__(self, folder: Path, card: Card) -> None:
        self.card = card
        self.live_trees = open_session(folder / LIVE_TREES)
        self.quartile_trees = open_session(folder / QUARTILE_TREES)
        self.statistics = Statistics.model_validate_json((folder / STATISTICS).read_bytes())

    def judge(self, table: Table, workers: Workers) -> Iterator[list[dict[str, Any]]]:
        """Blocks of one `TrackLiveness` for each row, as a dictionary. A bad table is refused before the first."""
        _require_features(table)
        features = feature_matrix(audio_features(table))
        blocks = [slice(start, start + BLOCK_ROWS) for start in range(0, len(table), BLOCK_ROWS)]
        for rows, scores in zip(blocks, workers.map_ahead(self._scores, [features[b] for b in blocks]), strict=True):
            checkpoint()
            yield list(self._answers({name: cells[rows] for name, cells in table.columns.items()}, *scores))

    def _scores(self, features: Floats) -> tuple[list[float], list[float], list[int]]:
        """Each row's two probabilities, and how many of the telling features it has."""
        standardised = self.statistics.standardised(features)
        # Similar rows take the same branches, so side by side they cost the trees a quarter less.
        order = np.lexsort(np.floor(standardised).clip(-2, 1).astype(np.int8).T[::-1])
        scores = np.empty((2, len(features)))
        scores[0, order] = probabilities(self.live_trees, features[order])
        scores[1, order] = probabilities(self.quartile_trees, standardised[order])
        live, quartile = scores.round(DECIMALS).tolist()
        return live, quartile, np.isfinite(features[:, np.isin(FEATURES, TELLING)]).sum(axis=1).tolist()

    def _answers(
        self, cells: dict[str, list[Any]], live: list[float], quartile: list[float], telling: list[int]
    ) -> Iterator[dict[str, Any]]:
        for row, (name, liveness) in enumerate(zip(cells["name"], cells["liveness"], strict=True)):
            title_live = says_live(name, cells["album"][row])
            path, basis, probability, outlier, reason = cells[ANALYSIS_MARK][row], None, None, None, None
            if cells["live_probability"][row] is not None:
                basis, probability, verdict = "sound", cells["live_probability"][row], cells["live"][row]
                outlier = is_outlier(None if verdict is None else bool(verdict), title_live)
            elif liveness is None and telling[row] < MIN_WITHOUT_LIVENESS:
                reason = "no_metadata"
            elif liveness is None and path:
                # The trees have seen only Spotify's own values, and an analysis holds estimates of them.
                basis, probability, reason = "features", live[row], "uncertain"
            else:
                basis, probability, outlier = "features", live[row], is_outlier(is_live(live[row]), title_live)
            by_rule = None
            if liveness is not None and title_live is not None:
                by_rule = self.statistics.is_quartile_outlier(liveness, title_live)
            yield {
                "id": path if cells["id"][row] is None else cells["id"][row],
                "name": name,
                "title_live": title_live,
                "live_probability": probability,
                "outlier": outlier,
                "quartile_outlier": by_rule,
                "quartile_outlier_probability": None if liveness is None else quartile[row],
                "reason": reason,
                "basis": basis,
            }


def _require_features(table: Table) -> None:
    found = [name for name in TELLING if name in table.present]
    if len(table) and len(found) < MIN_WITHOUT_LIVENESS and table.present.isdisjoint(("liveness", "live_probability")):
        unread = ", ".join(map(quote, table.unread[:MAX_NAMED_COLUMNS]))
        raise InvalidTable(
            f"The table has {'only ' + ', '.join(found) if found else 'none'} of Spotify's audio features: too few "
            f"to answer. It needs liveness, or {MIN_WITHOUT_LIVENESS} of {', '.join(TELLING)}."
            + (f" These columns were not recognised: {unread}." if unread else "")
        )
