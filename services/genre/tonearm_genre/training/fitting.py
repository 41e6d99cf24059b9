"""From examples to a calibrated classifier."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tonearm_genre.classifier import GRAPH_FILE, SPEC_FILE, Features, Spec, as_evidence
from tonearm_genre.training.calibration import fit_calibration
from tonearm_genre.training.examples import Example, balance, labels_of
from tonearm_genre.training.folds import folds
from tonearm_genre.training.linear import fit_linear
from tonearm_genre.training.methods import Fitted, Method, fit_published
from tonearm_shared.spectra import Floats


@dataclass(frozen=True)
class Trained:
    model: Fitted
    spec: Spec
    held_out: list[Floats]  # each example's evidence, from a fold that had not seen its artist

    def save(self, folder: Path) -> None:
        (folder / GRAPH_FILE).write_bytes(self.model.export())
        (folder / SPEC_FILE).write_text(self.spec.model_dump_json() + "\n", encoding="utf-8")


def _fit(method: Method, examples: list[Example]) -> Fitted:
    if method == "musicnn":
        return fit_linear(examples)
    rows = np.concatenate([example.excerpts for example in examples])
    return fit_published(method, rows, labels_of(examples).repeat([len(example.excerpts) for example in examples]))


def _held_out(method: Method, examples: list[Example]) -> list[Floats]:
    labels = labels_of(examples)
    evidence = {}
    for fit, held in folds(examples):
        model = _fit(method, [examples[index] for index in fit])
        for index in held:
            rows = examples[index].excerpts
            chances = np.zeros((len(rows), labels.max() + 1), np.float32)  # a fold may lack a class
            chances[:, np.unique(labels[fit])] = model.predict_proba(rows)
            evidence[index] = as_evidence(chances)
    return [evidence[index] for index in range(len(examples))]


def fit_model(method: Method, features: Features, examples: list[Example]) -> Trained:
    held_out = _held_out(method, examples)
    spec = Spec(
        classes=sorted({example.clip.label for example in examples}),
        features=features,
        calibration=fit_calibration(held_out, labels_of(examples), balance(examples)),
    )
    return Trained(_fit(method, examples), spec, held_out)
