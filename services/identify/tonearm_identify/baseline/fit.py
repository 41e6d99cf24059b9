"""Choosing the kernel and its settings by five-fold cross-validation."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem, PolynomialCountSketch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from tonearm_identify.baseline.model import ChromaModel
from tonearm_identify.chroma import PITCH_CLASSES
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.problems import InvalidInput
from tonearm_shared.training.cache import Arrays

FOLDS = 5
COMPONENTS = 200
PENALTIES = (1.0, 10.0)
RBF_GAMMAS = (0.05, 0.15)
DEGREES = (2, 3)
MAX_ITERATIONS = 100


def settings(samples: int, seed: int) -> Iterator[tuple[str, Pipeline]]:
    kernels: dict[str, Any] = {"linear": "passthrough"}
    for degree in DEGREES:
        kernels[f"polynomial, degree {degree}"] = PolynomialCountSketch(
            gamma=1 / PITCH_CLASSES, degree=degree, coef0=1, n_components=COMPONENTS, random_state=seed
        )
    for gamma in RBF_GAMMAS:
        kernels[f"RBF, gamma {gamma}"] = Nystroem(gamma=gamma, n_components=min(COMPONENTS, samples), random_state=seed)
    for name, kernel in kernels.items():
        for penalty in PENALTIES:
            machine = LinearSVC(C=penalty, dual=True, max_iter=MAX_ITERATIONS, random_state=seed)
            yield f"{name}, C {penalty:g}", make_pipeline(StandardScaler(), kernel, machine)


def export(pipeline: Pipeline) -> Arrays:
    """A fitted pipeline as `ChromaModel` reads it."""
    scaler, kernel, machine = (step for _, step in pipeline.steps)
    coef, intercept = machine.coef_, machine.intercept_
    if len(coef) == 1:  # two classes share one boundary
        coef, intercept = np.vstack([-coef, coef]), np.hstack([-intercept, intercept])
    arrays = {"mean": scaler.mean_, "scale": scaler.scale_, "coef": coef, "intercept": intercept}
    if isinstance(kernel, Nystroem):
        arrays |= {"components": kernel.components_, "normalization": kernel.normalization_, "gamma": kernel.gamma}
    elif isinstance(kernel, PolynomialCountSketch):
        gains = np.sqrt([*[kernel.gamma] * PITCH_CLASSES, kernel.coef0])
        arrays["sketches"] = np.eye(COMPONENTS)[kernel.indexHash_] * (kernel.bitHash_ * gains)[..., None]
    return arrays


def fit(recordings: Sequence[tuple[str, int, Floats]], seed: int) -> tuple[Arrays, dict[str, float]]:
    """From (digest, song id, vectors): the best model's arrays, and the accuracy of every setting.

    The classes are the songs, so the folds must part each song's spans, which never overlap.
    """
    _, digest_classes = np.unique([song for _, song, _ in recordings], return_inverse=True)
    counts = [len(vectors) for _, _, vectors in recordings]
    labels = np.repeat(digest_classes, counts)
    if np.count_nonzero(np.bincount(labels, minlength=1) > 1) < 2 or len(labels) < FOLDS:
        raise InvalidInput("The chroma method needs at least two enrolled songs of 30 s or more. Enrol some first.")
    vectors = np.concatenate([vectors for _, _, vectors in recordings])
    # Dealing each song's spans round the folds works even for songs with fewer than five.
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    folds = np.empty(len(labels), int)
    folds[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(labels)) % FOLDS

    trials = {}
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for name, pipeline in settings(int(np.count_nonzero(folds)), seed):
            trials[name] = pipeline, *_cross_validate(pipeline, vectors, labels, folds)
        accuracies = {name: accuracy_score(labels, guesses) for name, (_, guesses, _) in trials.items()}
        pipeline, guesses, margins = trials[max(accuracies, key=accuracies.__getitem__)]
        arrays = export(pipeline.fit(vectors, labels))
    # One made-up case of each kind keeps the fit defined when every guess was right.
    right = [*(guesses == labels), False, True]
    calibration = LogisticRegression().fit(np.array([*margins, 0, margins.max()])[:, None], right)
    return arrays | {
        "calibration": np.array([calibration.coef_.item(), calibration.intercept_.item()]),
        "digests": np.array([digest for digest, _, _ in recordings]),
        "digest_classes": digest_classes,
    }, accuracies


def _cross_validate(
    pipeline: Pipeline, vectors: Floats, labels: NDArray[Any], folds: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each held-out span's guess, and its lead over the runner-up."""
    guesses, margins = np.empty_like(labels), np.empty(len(labels))
    for fold in range(FOLDS):
        held = folds == fold
        scores = ChromaModel(export(pipeline.fit(vectors[~held], labels[~held]))).scores(vectors[held])
        guesses[held] = pipeline.classes_[scores.argmax(axis=1)]
        margins[held] = np.diff(np.sort(scores)[:, -2:]).ravel()
    return guesses, margins
