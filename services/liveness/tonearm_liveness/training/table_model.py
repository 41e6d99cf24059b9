"""Builds and scores the model for tables."""

from pathlib import Path

import numpy as np
import xgboost
from onnxmltools import convert_xgboost
from onnxmltools.convert.common.data_types import FloatTensorType

from tonearm_liveness.baseline.quartiles import fit_quartile_trees, statistics_of
from tonearm_liveness.engine import FEATURE_MODEL
from tonearm_liveness.outliers import LIVE_TREES, QUARTILE_TREES, STATISTICS, FeatureModel, probabilities
from tonearm_liveness.tracks import LIVENESS
from tonearm_liveness.training.metrics import verdict_shares
from tonearm_liveness.training.tracks import (
    TREES,
    Tracks,
    choose_settings,
    fit_live_trees,
    ranking_metrics,
    read_tracks,
)
from tonearm_liveness.verdict import is_live
from tonearm_shared.models.cards import Card, write_model
from tonearm_shared.training.metrics import rounded


def trees_to_onnx(trees: xgboost.Booster) -> bytes:
    """Importing XGBoost would cost a server seconds, and bring scikit-learn with it."""
    inputs = [("features", FloatTensorType([None, trees.num_features()]))]
    return bytes(convert_xgboost(trees, "trees", inputs).SerializeToString())


def build_feature_model(data: Path, out: Path, steps: int | None, seed: int) -> Card:
    tracks = read_tracks(data, "train")
    rounds = min(steps or TREES, TREES)
    settings, metrics = choose_settings(tracks, rounds, seed)
    statistics = statistics_of(tracks.features)
    live_trees = fit_live_trees(tracks.features, tracks.live, settings, rounds, seed)
    quartile_trees = fit_quartile_trees(tracks, statistics, seed)
    card = Card(
        name=FEATURE_MODEL,
        method=f"XGBoost on twelve of Spotify's audio features, with {settings} chosen in five folds by artist. "
        "A second XGBoost model, after standardising, SMOTE and a grid search, predicts the quartile rule.",
        data=f"{len(tracks.live):,} tracks, of which {tracks.live.sum():,} have a title or album that says live.",
        licence="The features come from Spotify's Web API by way of public data sets; Spotify granted no licence.",
        figures=rounded({"five folds by artist": metrics}),
        limits="Titles are the labels, so unmarked live tracks count as studio ones and the probability runs low. "
        "The quartile model takes `liveness`, which defines its label, and tells little that the rule does not.",
        command=f"tonearm train liveness --data DATA --part table --seed {seed}",
    )
    with write_model(out, card) as folder:
        (folder / LIVE_TREES).write_bytes(trees_to_onnx(live_trees))
        (folder / QUARTILE_TREES).write_bytes(trees_to_onnx(quartile_trees.get_booster()))
        (folder / STATISTICS).write_text(statistics.model_dump_json(indent=2) + "\n")
    return card


def score_feature_model(model: FeatureModel, test: Tracks) -> dict[str, dict[str, float]]:
    scores = probabilities(model.live_trees, test.features)
    gapped = test.features.copy()
    gapped[:, LIVENESS] = np.nan

    return {
        "live_probability": ranking_metrics(test.live, scores),
        "with liveness missing": ranking_metrics(test.live, probabilities(model.live_trees, gapped)),
        "liveness alone": ranking_metrics(test.live, test.features[:, LIVENESS]),
        "live titles": verdict_shares(map(is_live, scores[test.live])),
        "other titles": verdict_shares(map(is_live, scores[~test.live])),
    }
