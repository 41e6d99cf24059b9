"""The methods that can be trained, by name."""

from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from tonearm_genre.baseline.classical import fit_classical
from tonearm_genre.classifier import Kind
from tonearm_shared.dsp.arrays import Floats

Method = Literal["musicnn", "logistic", "knn", "svm", "forest", "mlp", "dnn", "cnn"]

TITLES: dict[Method, str] = {
    "musicnn": "Logistic regression and LDA on the musicnn embedding and descriptors",
    "logistic": "Logistic regression",
    "knn": "1-NN",
    "svm": "SVM",
    "forest": "Random forest",
    "mlp": "MLP",
    "dnn": "DNN",
    "cnn": "CNN",
}


class Fitted(Protocol):
    def predict_proba(self, rows: Floats) -> Floats: ...

    def export(self) -> bytes:
        """An ONNX graph from `features` to `probabilities`."""


def reads(method: Method) -> Kind:
    return "embedding and descriptors" if method == "musicnn" else "spectrogram" if method == "cnn" else "descriptors"


def fit_published(
    method: Method, rows: Floats, labels: NDArray[np.intp], seed: int = 0, steps: int | None = None
) -> Fitted:
    if method in ("dnn", "cnn"):
        from tonearm_genre.baseline.networks import fit_network  # only these two need PyTorch

        return fit_network(method, rows, labels, seed, steps)
    return fit_classical(method, rows, labels, seed)
