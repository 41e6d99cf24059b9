"""The default method: logistic regression and a linear discriminant on the mean musicnn embedding, in one layer."""

from dataclasses import dataclass

import numpy as np
import scipy.linalg
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from tonearm_genre.training.dataset import Example, balance, labels_of
from tonearm_genre.training.scatter import Scatter, fit_scatter
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.models.graph import Graph

STRENGTH = 0.024  # scikit-learn's C, for weights that add up to the number of clips
REFERENCE_CLIPS = 500  # with fewer, the penalty is eased so that the data still outweigh it
CLEAN_SHARE = 0.8  # of a clip's weight; its augmented copies have the rest
DISCRIMINANT_SHARE = 0.6  # of the logits


@dataclass(frozen=True)
class Linear:
    weights: Floats  # (features, classes)
    bias: Floats

    def logits(self, rows: Floats) -> Floats:
        return rows @ self.weights + self.bias

    def predict_proba(self, rows: Floats) -> Floats:
        return softmax(self.logits(rows), axis=1)

    def export(self) -> bytes:
        graph = Graph()
        probabilities = graph("Softmax", graph("Gemm", "features", self.weights, self.bias))
        width, classes = self.weights.shape
        return graph.serialise({"features": ["n", width]}, {"probabilities": (probabilities, ["n", classes])})


def _logistic(examples: list[Example], scatter: Scatter) -> Linear:
    views = scatter.standardise(np.array([[example.embedding, *example.variants] for example in examples]))
    copies = views.shape[1] - 1
    weights = np.outer(balance(examples), [CLEAN_SHARE] + [(1 - CLEAN_SHARE) / copies] * copies)
    model = LogisticRegression(C=STRENGTH * max(1, REFERENCE_CLIPS / len(examples)), max_iter=500)
    model.fit(np.concatenate(views), labels_of(examples).repeat(copies + 1), weights.ravel())
    slopes, bias = model.coef_, model.intercept_
    if len(bias) == 1:  # of two classes, scikit-learn scores only the second
        slopes, bias = np.vstack([-slopes, slopes]) / 2, np.append(-bias, bias) / 2
    return Linear(slopes.T, bias)


def _discriminant(scatter: Scatter) -> Linear:
    slopes = scipy.linalg.solve(scatter.covariance, scatter.centres.T, assume_a="pos")
    return Linear(slopes, -(scatter.centres.T * slopes).sum(axis=0) / 2)


def fit_linear(examples: list[Example]) -> Linear:
    scatter = fit_scatter(examples)
    parts = _logistic(examples, scatter), _discriminant(scatter)
    rows = scatter.standardise(np.array([example.embedding for example in examples]))
    # The discriminant's logits are far larger, so they are first brought to the size of the other's.
    sizes = [np.sqrt(part.logits(rows).var(axis=1).mean()) for part in parts]
    shares = [1 - DISCRIMINANT_SHARE, DISCRIMINANT_SHARE * sizes[0] / sizes[1]]
    weights = np.tensordot(shares, [part.weights for part in parts], 1) * scatter.scale[:, None]
    bias = np.tensordot(shares, [part.bias for part in parts], 1) - scatter.mean @ weights
    return Linear(weights.astype(np.float32), bias.astype(np.float32))
