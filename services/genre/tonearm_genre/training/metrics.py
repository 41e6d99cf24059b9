"""How well answers match their labels."""

import numpy as np
from sklearn.metrics import recall_score

from tonearm_genre.training.calibration import calibration_error
from tonearm_genre.training.clips import Clip
from tonearm_shared.training.metrics import Metrics

Answer = tuple[str, float, bool]  # the likeliest class, its probability, and whether it was named


def genre_metrics(clips: list[Clip], answers: list[Answer]) -> Metrics:
    """For each collection, and for all of them if there are several."""
    truth, collections = np.array([clip.label for clip in clips]), np.array([clip.collection for clip in clips])
    likeliest, confidence, named = map(np.array, zip(*answers, strict=True))
    subsets = {str(name): collections == name for name in np.unique(collections)}
    if len(subsets) > 1:
        subsets["all"] = np.ones(len(clips), bool)
    right = truth == likeliest
    return {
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
