"""How well answers match their labels."""

import numpy as np
from sklearn.metrics import recall_score

from tonearm_genre.training.calibration import calibration_error
from tonearm_genre.training.corpus import Clip

Figures = dict[str, dict[str, float]]
Answer = tuple[str, float, bool]  # the likeliest class, its probability, and whether it was named


def figures(clips: list[Clip], answers: list[Answer]) -> Figures:
    """For each collection, and for all of them if there are several."""
    truth, collections = np.array([clip.label for clip in clips]), np.array([clip.collection for clip in clips])
    likeliest, confidence, named = map(np.array, zip(*answers, strict=True))
    subsets = {str(name): collections == name for name in np.unique(collections)}
    if len(subsets) > 1:
        subsets["all"] = np.ones(len(clips), bool)
    right = truth == likeliest
    table = {
        name: {
            "clips": rows.sum(),
            "accuracy": right[rows].mean(),
            "balanced": recall_score(truth[rows], likeliest[rows], labels=np.unique(truth[rows]), average="macro"),
            "answered": named[rows].mean(),
            "right when answered": (right & named)[rows].sum() / max(1, named[rows].sum()),
            "calibration error": calibration_error(confidence[rows], right[rows]),
        }
        for name, rows in subsets.items()
    }
    return {
        name: {key: round(value.item() if isinstance(value, np.generic) else value, 3) for key, value in row.items()}
        for name, row in table.items()
    }


def markdown(corner: str, rows: Figures) -> str:
    """A table with a column for each key that any row has."""
    columns = list(dict.fromkeys(key for row in rows.values() for key in row))

    def cell(value: float | None) -> str:
        return "" if value is None else str(value) if isinstance(value, int) else f"{value:.3f}"

    lines = [[corner, *columns], ["---"] * (len(columns) + 1)]
    lines += [[name, *(cell(row.get(column)) for column in columns)] for name, row in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) + "\n"
