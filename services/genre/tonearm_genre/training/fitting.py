"""From examples to a calibrated model in a folder."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tonearm_genre.classifier import GRAPH_FILE, SPEC_FILE, Features, Spec, as_evidence
from tonearm_genre.training.calibration import ceiling, fit_calibration
from tonearm_genre.training.examples import Example
from tonearm_genre.training.folds import Indices, folds
from tonearm_genre.training.linear import fit_linear
from tonearm_genre.training.methods import Fitted, Method, fit_published
from tonearm_shared.models import Card, write_model
from tonearm_shared.spectra import Floats

THRESHOLD = 0.55
CLEAN_SHARE = 0.5  # of a clip's weight; its augmented copies have the rest


@dataclass(frozen=True)
class Trained:
    model: Fitted
    spec: Spec
    held_out: list[Floats]  # each example's evidence, from a fold that had not seen its artist

    def save(self, models: Path, card: Card) -> None:
        with write_model(models, card) as folder:
            (folder / GRAPH_FILE).write_bytes(self.model.export())
            (folder / SPEC_FILE).write_text(self.spec.model_dump_json() + "\n", encoding="utf-8")


def balance(examples: list[Example]) -> Floats:
    """Weights that make the classes equal, and within a class bring its collections halfway to equal."""
    cells = [(example.clip.label, example.clip.collection) for example in examples]
    sizes = Counter(cells)
    weights = np.array([sizes[cell] ** -0.5 for cell in cells])
    labels = _labels(examples)
    weights /= np.bincount(labels, weights)[labels]
    return weights / weights.mean()


def _labels(examples: list[Example]) -> Indices:
    return np.unique([example.clip.label for example in examples], return_inverse=True)[1]


def _fit(method: Method, examples: list[Example]) -> Fitted:
    labels = _labels(examples)
    if method != "musicnn":
        rows = np.array([row for example in examples for row in example.excerpts])
        return fit_published(method, rows, labels.repeat([len(example.excerpts) for example in examples]))
    views = np.array([[np.mean(example.excerpts, axis=0), *example.variants] for example in examples])
    copies = views.shape[1] - 1
    weights = np.outer(balance(examples), [CLEAN_SHARE] + [(1 - CLEAN_SHARE) / copies] * copies)
    return fit_linear(np.concatenate(views), labels.repeat(copies + 1), weights.ravel())


def _held_out(method: Method, examples: list[Example]) -> list[Floats]:
    labels = _labels(examples)
    evidence = {}
    for fit, held in folds(examples):
        model = _fit(method, [examples[index] for index in fit])
        for index in held:
            rows = np.array(examples[index].excerpts)
            chances = np.zeros((len(rows), labels.max() + 1), np.float32)  # a fold may lack a class
            chances[:, np.unique(labels[fit])] = model.predict_proba(rows)
            evidence[index] = as_evidence(chances)
    return [evidence[index] for index in range(len(examples))]


def fit_model(method: Method, features: Features, examples: list[Example]) -> Trained:
    classes = sorted({example.clip.label for example in examples})
    held_out = _held_out(method, examples)
    spec = Spec(
        classes=classes,
        features=features,
        calibration=fit_calibration(held_out, _labels(examples), balance(examples)),
        threshold=THRESHOLD,
        ceilings={name: ceiling([each.tags for each in examples if each.clip.label == name]) for name in classes},
    )
    return Trained(_fit(method, examples), spec, held_out)
