"""From examples to a calibrated classifier."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from tonearm_genre.classifier import GRAPH_FILE, SPEC_FILE, Inputs, Spec, floored_log
from tonearm_genre.training.calibration import fit_calibration
from tonearm_genre.training.dataset import Example
from tonearm_genre.training.folds import folds
from tonearm_genre.training.labels import allowed, balance, classes_of, even_shares, narrowed
from tonearm_genre.training.linear import fit_linear
from tonearm_genre.training.methods import Fitted, Method, fit_published
from tonearm_shared.dsp.arrays import Floats


@dataclass(frozen=True)
class Trained:
    model: Fitted
    spec: Spec
    held_out: list[Floats]  # each example's log probabilities, from a fold that had not seen its artist

    def save(self, folder: Path) -> None:
        (folder / GRAPH_FILE).write_bytes(self.model.export())
        (folder / SPEC_FILE).write_text(self.spec.model_dump_json() + "\n", encoding="utf-8")


def _fit(method: Method, seed: int, steps: int | None, examples: list[Example]) -> Fitted:
    if method == "musicnn":
        return fit_linear(narrowed(examples), steps)
    # The published methods know one label to a row, so a clip is there once for each of its own.
    clips, classes = allowed(examples).nonzero()
    rows = np.concatenate([examples[index].excerpts for index in clips])
    labels = classes.repeat([len(examples[index].excerpts) for index in clips])
    return fit_published(method, rows, labels, seed, steps)


def _held_out(fit_to: Callable[[list[Example]], Fitted], examples: list[Example], seed: int) -> list[Floats]:
    right = allowed(examples)
    log_probabilities = {}
    for fit, held in folds(examples, seed):
        model = fit_to([examples[index] for index in fit])
        for index in held:
            rows = examples[index].excerpts
            probabilities = np.zeros((len(rows), right.shape[1]), np.float32)  # a fold may lack a class
            probabilities[:, right[fit].any(axis=0)] = model.predict_proba(rows)
            log_probabilities[index] = floored_log(probabilities)
    return [log_probabilities[index] for index in range(len(examples))]


def fit_model(
    method: Method, features: Inputs, examples: list[Example], seed: int = 0, steps: int | None = None
) -> Trained:
    fit_to = partial(_fit, method, seed, steps)
    held_out = _held_out(fit_to, examples, seed)
    spec = Spec(
        classes=classes_of(examples),
        features=features,
        calibration=fit_calibration(held_out, allowed(examples), balance(even_shares(allowed(examples)))),
    )
    return Trained(fit_to(examples), spec, held_out)
