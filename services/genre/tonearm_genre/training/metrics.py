"""How well answers match their labels."""

import numpy as np
import pandas as pd
from sklearn.metrics import recall_score, roc_auc_score

from tonearm_genre.heads import SUBGENRES
from tonearm_genre.training.calibration import calibration_error
from tonearm_genre.training.clips import Clip
from tonearm_shared.contract.genre import FEATURES, MOODS
from tonearm_shared.dsp.arrays import Floats, Ints
from tonearm_shared.training.metrics import Metrics

NEIGHBOURS = 5

Answer = tuple[str, float, bool]  # the likeliest class, its probability, and whether it was named


def genre_metrics(clips: list[Clip], answers: list[Answer]) -> Metrics:
    """For each collection, and for all of them if there are several."""
    collections = np.array([clip.collection for clip in clips])
    likeliest, confidence, named = map(np.array, zip(*answers, strict=True))
    # For the balanced accuracy, a miss counts against a clip's first label.
    truth = np.array(
        [found if found in clip.labels else clip.labels[0] for found, clip in zip(likeliest, clips, strict=True)]
    )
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


def _neighbours(vectors: Floats, labels: Ints, groups: Ints) -> float:
    """The share of a clip's nearest by other artists that have its label."""
    similarity = np.where(groups[:, None] == groups, -np.inf, vectors @ vectors.T)
    return float((labels[np.argsort(-similarity)[:, :NEIGHBOURS]] == labels[:, None]).mean())


def head_metrics(rows: pd.DataFrame, values: Floats, moods: Floats, subgenres: Floats, vectors: Floats) -> Metrics:
    """Of the heads' outputs for each row of `read_labels`. A missing value is a middling guess."""
    metrics: dict[str, dict[str, float]] = {}
    for name, found in zip(FEATURES, values.T, strict=True):
        errors = (rows[name] - np.nan_to_num(found, nan=0.5)).abs().dropna()
        metrics[name] = {
            "clips": len(errors),
            "correlation": rows[name].corr(pd.Series(found).fillna(np.nanmean(found[errors.index]))),
            "mean error": errors.mean(),
        }
        metrics[name]["nine in ten within"] = errors.quantile(0.9)
    groups, felt, fine = pd.factorize(rows.group)[0], rows.positive.notna().to_numpy(), rows.subgenre.notna().to_numpy()
    happy, aggressive, _, relaxed = moods[felt].T
    for name, found in ("positive", happy + relaxed), ("aroused", happy + aggressive):
        metrics[name] = {"clips": felt.sum(), "AUC": roc_auc_score(rows[name][felt], found)}
    for name, known, probabilities, labels in (
        ("mood", felt, moods, rows.mood[felt].map(MOODS.index).to_numpy()),
        ("subgenre", fine, subgenres, rows.subgenre[fine].map(SUBGENRES.index).to_numpy()),
    ):
        balanced = recall_score(labels, probabilities[known].argmax(axis=1), labels=np.unique(labels), average="macro")
        metrics[name] = {
            "clips": known.sum(),
            "balanced": balanced,
            "neighbours": _neighbours(vectors[known], labels, groups[known]),
        }
    return metrics
