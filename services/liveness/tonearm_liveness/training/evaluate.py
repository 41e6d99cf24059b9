"""`tonearm evaluate liveness`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from tonearm_liveness.engine import FEATURE_MODEL, SOUND_MODEL, LivenessEngine
from tonearm_liveness.training.train import Data, Part, Tracks, parts_in


def show(title: str, figures: Mapping[str, Mapping[str, float]]) -> None:
    table = pd.DataFrame.from_dict(dict(figures), orient="index")
    typer.echo(f"\n{title}\n{table.to_string(float_format='{:.4g}'.format, na_rep='')}")


def evaluate(
    data: Data,
    part: Part = "all",
    plots: Annotated[Path | None, typer.Option(help="A folder for the table's heatmap and histogram.")] = None,
    tracks: Tracks = None,
    published_cnn: Annotated[bool, typer.Option(help="Also train and score the published CNN.")] = False,
    seed: int = 0,
) -> None:
    """Score the served liveness models on held-out data, and reproduce the published methods."""
    parts, engine = parts_in(data, part), LivenessEngine.loaded()
    if "table" in parts:
        from tonearm_liveness.training.feature_model import score_feature_model
        from tonearm_liveness.training.plots import plot_correlations, plot_outliers
        from tonearm_liveness.training.quartiles import reproduce
        from tonearm_liveness.training.table import read_tracks

        known, unseen = read_tracks(data, "train"), read_tracks(data, "test")
        show("Live tracks from features, test artists", score_feature_model(engine.features.get(FEATURE_MODEL), unseen))
        show("Quartile outliers", reproduce(known, unseen, seed))
        if plots:
            plots.mkdir(parents=True, exist_ok=True)
            plot_correlations(known, plots / "liveness-correlations.png")
            plot_outliers(known, plots / "liveness-outliers.png")
    if "sound" in parts:
        from tonearm_liveness.training.sound_scores import score_sound_model

        for title, figures in score_sound_model(engine.sound.get(SOUND_MODEL), data, tracks, seed).items():
            show(title, figures)
        if published_cnn:
            from tonearm_liveness.training.published_cnn import score_published_cnn

            show("The published CNN, five folds by artist", score_published_cnn(data, seed))
