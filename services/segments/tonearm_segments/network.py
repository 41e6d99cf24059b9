"""A trained network as a function on arrays."""

from pathlib import Path

import numpy as np

from tonearm_segments.arrays import Floats
from tonearm_shared.models.onnx import open_session

PROBE_STEPS = 80


class Network:
    def __init__(self, model: Path | bytes) -> None:
        self._session = open_session(model)
        (self._input,) = self._session.get_inputs()
        self.features: int = self._input.shape[-1]

    def batch(self, inputs: Floats) -> Floats:
        return self._session.run(None, {self._input.name: np.ascontiguousarray(inputs, np.float32)})[0]

    def __call__(self, inputs: Floats) -> Floats:
        return self.batch(inputs[None])[0]


def sigmoid(logits: Floats) -> Floats:
    return (1 + np.tanh(logits / 2)) / 2


def logit(probabilities: Floats) -> Floats:
    return np.log((probabilities + 1e-6) / (1 - probabilities + 1e-6))


def softmax(logits: Floats) -> Floats:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def probe(features: int) -> Floats:
    """A fixed (steps, features) input, on which an exported network is compared with its original."""
    return np.sin(np.arange(PROBE_STEPS * features, dtype=np.float64) ** 1.5).reshape(-1, features).astype(np.float32)
