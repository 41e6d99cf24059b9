"""The default method: logistic regression and a linear discriminant on the mean embedding, in one layer."""

from dataclasses import dataclass

import numpy as np
import scipy.linalg
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from tonearm_genre.heads import affine
from tonearm_genre.training.dataset import Example
from tonearm_genre.training.labels import allowed, balance, even_shares, trust
from tonearm_genre.training.scatter import Scaler, fit_scatter, means
from tonearm_shared.dsp.arrays import Flags, Floats
from tonearm_shared.models.graph import Graph

STRENGTH = 0.01  # scikit-learn's C, for weights that add up to the number of clips
REFERENCE_CLIPS = 1200  # with fewer, the penalty is eased so that the data still outweigh it
VIEW_WEIGHTS = (0.6, 0.25, 0.15)  # of a clip as it is, and of its two copies
DISCRIMINANT_SHARE = 0.5  # of the logits
STEPS = 60
BIAS_INPUT = 5  # a constant input, large enough to be hardly penalised and to converge with the rest
RULED_OUT = -1e4  # added to a logit


@dataclass(frozen=True)
class Linear:
    layer: Floats

    def predict_proba(self, rows: Floats) -> Floats:
        probabilities: Floats = softmax(affine(rows, self.layer), axis=1)
        return probabilities

    def export(self) -> bytes:
        graph, weights = Graph(), self.layer[:-1]
        probabilities = graph("Softmax", graph("Gemm", "features", weights, self.layer[-1]))
        return graph.serialise(
            {"features": ["n", len(weights)]}, {"probabilities": (probabilities, ["n", weights.shape[1]])}
        )


def _logistic(rows: Floats, right: Flags, weights: Floats, strength: float, steps: int) -> Floats:
    """Makes each row's right labels likely together, and leaves it to the other rows which of them it is."""
    rows = np.column_stack([rows, np.full(len(rows), BIAS_INPUT, np.float32)])
    mask = np.where(right, 0, RULED_OUT).astype(np.float32)

    def loss(flat: Floats) -> tuple[float, Floats]:
        layer = flat.reshape(-1, right.shape[1]).astype(np.float32)
        logits = rows @ layer
        errors = weights[:, None] * (softmax(logits, axis=1) - softmax(logits + mask, axis=1))
        misfit = weights @ (logsumexp(logits, axis=1) - logsumexp(logits + mask, axis=1))
        return float(misfit + (layer**2).sum() / strength / 2), (rows.T @ errors + layer / strength).ravel().astype(
            float
        )

    found = minimize(
        loss, np.zeros(rows.shape[1] * right.shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": steps}
    )
    layer: Floats = found.x.reshape(-1, right.shape[1]).astype(np.float32)
    layer[-1] *= BIAS_INPUT
    return layer


def _discriminant(examples: list[Example], shares: Floats, scaler: Scaler) -> Floats:
    centres, covariance = fit_scatter(examples, shares, scaler)
    slopes = scipy.linalg.solve(covariance, centres.T, assume_a="pos")
    sizes = (balance(shares) * trust(examples)) @ shares
    return np.vstack([slopes, np.log(sizes + 1e-6) - (centres.T * slopes).sum(axis=0) / 2])


def fit_linear(examples: list[Example], steps: int | None = None) -> Linear:
    scaler, right = Scaler.fit(means(examples)), allowed(examples)
    views = scaler(np.array([[example.embeddings.mean, *example.copies] for example in examples]))
    weights = np.outer(balance(even_shares(right)) * trust(examples), VIEW_WEIGHTS).astype(np.float32).ravel()
    strength = STRENGTH * max(1, REFERENCE_CLIPS / len(examples))
    logistic = _logistic(
        np.concatenate(views), right.repeat(len(VIEW_WEIGHTS), axis=0), weights, strength, steps or STEPS
    )
    logits = affine(views[:, 0], logistic)
    discriminant = _discriminant(examples, softmax(np.where(right, logits, RULED_OUT), axis=1), scaler)
    # The discriminant's logits are far larger, so they are first brought to the size of the other's.
    ratio = np.sqrt(logits.var(axis=1).mean() / affine(views[:, 0], discriminant).var(axis=1).mean())
    layer = (1 - DISCRIMINANT_SHARE) * logistic + DISCRIMINANT_SHARE * ratio * discriminant
    return Linear(scaler.layer(layer[:-1], layer[-1]))
