"""Builds and scores the model for tables."""

from pathlib import Path

import numpy as np

from tonearm_liveness.engine import FEATURE_MODEL
from tonearm_liveness.outliers import LIVE_TREES, QUARTILE_TREES, STATISTICS, FeatureModel, probabilities
from tonearm_liveness.tracks import LIVENESS
from tonearm_liveness.training.quartiles import fit_quartile_trees, statistics_of
from tonearm_liveness.training.table import Tracks, choose_settings, fit_live_trees, ranking_figures, read_tracks
from tonearm_liveness.training.trees import trees_to_onnx
from tonearm_liveness.verdict import calls
from tonearm_shared.models.cards import Card, write_model


def build_feature_model(data: Path, out: Path, seed: int) -> Card:
    tracks = read_tracks(data, "train")
    settings, figures = choose_settings(tracks, seed)
    statistics = statistics_of(tracks.features)
    live_trees = fit_live_trees(tracks.features, tracks.live, settings, seed)
    quartile_trees = fit_quartile_trees(tracks, statistics, seed)
    card = Card(
        name=FEATURE_MODEL,
        method=f"XGBoost on twelve of Spotify's audio features, with {settings} chosen in five folds by artist. "
        "A second XGBoost model, after standardising, SMOTE and a grid search, predicts the quartile rule.",
        data=f"{len(tracks.live):,} tracks, of which {tracks.live.sum():,} have a title or album that says live.",
        licence="The features come from Spotify's Web API by way of public data sets; Spotify granted no licence.",
        figures={"five folds by artist": {name: round(value, 3) for name, value in figures.items()}},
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
        "live_probability": ranking_figures(test.live, scores),
        "with liveness missing": ranking_figures(test.live, probabilities(model.live_trees, gapped)),
        "liveness alone": ranking_figures(test.live, test.features[:, LIVENESS]),
        "live titles": calls(scores[test.live]),
        "other titles": calls(scores[~test.live]),
    }
