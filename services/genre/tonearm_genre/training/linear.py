"""The default method: logistic regression on the mean musicnn embedding."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from tonearm_genre.training.graph import Graph
from tonearm_shared.spectra import Floats

STRENGTH = 0.02  # scikit-learn's C, for weights that add up to the number of clips
REFERENCE_CLIPS = 600  # with fewer, the penalty is eased so that the data still outweigh it
# A dead unit varies only by the rounding of its mean, which gives away the number of patches, and so a clip's length.
DEAD_SPREAD = 1e-3


@dataclass(frozen=True)
class Linear:
    weights: Floats  # (features, classes)
    bias: Floats

    def predict_proba(self, rows: Floats) -> Floats:
        return softmax(rows @ self.weights + self.bias, axis=1)

    def export(self) -> bytes:
        graph = Graph()
        chances = graph("Softmax", graph("Gemm", "features", self.weights, self.bias))
        width, classes = self.weights.shape
        return graph.serialise({"features": ["n", width]}, {"probabilities": (chances, ["n", classes])})


def fit_linear(rows: Floats, labels: NDArray[np.intp], weights: Floats) -> Linear:
    mean, spread = rows.mean(axis=0, dtype=float), rows.std(axis=0, dtype=float)
    scale = (spread > DEAD_SPREAD) / np.maximum(spread, DEAD_SPREAD)
    model = LogisticRegression(C=STRENGTH * max(1, REFERENCE_CLIPS / weights.sum()), max_iter=500)
    model.fit(((rows - mean) * scale).astype(np.float32), labels, weights)
    slopes, bias = model.coef_ * scale, model.intercept_ - model.coef_ @ (mean * scale)
    if len(bias) == 1:  # of two classes, scikit-learn scores only the second
        slopes, bias = np.vstack([-slopes, slopes]) / 2, np.append(-bias, bias) / 2
    return Linear(slopes.T.astype(np.float32), bias.astype(np.float32))
