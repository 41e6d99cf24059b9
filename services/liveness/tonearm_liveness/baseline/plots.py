"""The two figures of the published table method."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from tonearm_liveness.baseline.quartiles import quartile_labels, statistics_of
from tonearm_liveness.tracks import FEATURES, LIVENESS
from tonearm_liveness.training.tracks import Tracks

DPI = 80


def plot_correlations(tracks: Tracks, path: Path) -> None:
    correlations = np.corrcoef(statistics_of(tracks.features).standardised(tracks.features).T)
    figure = Figure((8, 7), layout="constrained")
    axes = figure.subplots()
    figure.colorbar(axes.imshow(correlations, cmap="RdBu_r", vmin=-1, vmax=1), shrink=0.8)
    axes.set_xticks(range(len(FEATURES)), FEATURES, rotation=45, ha="right")
    axes.set_yticks(range(len(FEATURES)), FEATURES)
    for (row, column), value in np.ndenumerate(correlations):
        colour = "white" if abs(value) > 0.6 else "black"
        axes.text(column, row, f"{value:.2f}", ha="center", va="center", fontsize=8, color=colour)
    axes.set_title("Correlations of Spotify's audio features")
    figure.savefig(path, dpi=DPI)


def plot_outliers(tracks: Tracks, path: Path) -> None:
    statistics, liveness = statistics_of(tracks.features), tracks.features[:, LIVENESS]
    outlier = quartile_labels(statistics, tracks.features, tracks.live)
    figure = Figure((8, 4), layout="constrained")
    axes = figure.subplots()
    for label, rows in {"not an outlier": ~outlier, "quartile outlier": outlier, "live title": tracks.live}.items():
        axes.hist(liveness[rows], np.linspace(0, 1, 51).tolist(), histtype="step", linewidth=2, log=True, label=label)
    for quartile in statistics.liveness_quartiles:
        axes.axvline(quartile, color="grey", linestyle=":")
    axes.set(xlabel="liveness (dotted: first and third quartile)", ylabel="tracks", title="Outliers and live tracks")
    axes.legend()
    figure.savefig(path, dpi=DPI)
