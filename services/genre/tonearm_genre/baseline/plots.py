"""Confusion matrices as one picture."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import confusion_matrix

from tonearm_genre.baseline.comparison import Outcome
from tonearm_genre.training.methods import TITLES

PANEL_INCHES = 2.1
DPI = 90


def plot_confusions(outcomes: list[list[Outcome]], path: Path) -> None:
    """A row for each method and a column for each setting. Each true genre's row adds up to 1."""
    genres = np.unique(np.concatenate([outcome.truth for outcome in outcomes[0]]))
    rows, columns = len(outcomes), len(outcomes[0])
    figure = Figure((columns * PANEL_INCHES + 1, rows * PANEL_INCHES + 1), DPI, layout="constrained")
    panels = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False)
    for panel, outcome in zip(panels.flat, (outcome for row in outcomes for outcome in row), strict=True):
        shares = confusion_matrix(outcome.truth, outcome.found, labels=genres, normalize="true")
        panel.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        accuracy = np.mean(outcome.truth == outcome.found)
        panel.set_title(f"{TITLES[outcome.method]}\n{outcome.setting}: {accuracy:.0%}", fontsize=9)
        panel.set_xticks(range(len(genres)), genres, rotation=90, fontsize=8)
        panel.set_yticks(range(len(genres)), genres, fontsize=8)
    figure.supxlabel("found")
    figure.supylabel("true")
    figure.savefig(path)
