"""A trained network as a function on arrays."""

from pathlib import Path

import numpy as np

from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.models.onnx import open_session

PROBE_STEPS = 80


class Network:
    def __init__(self, model: Path | bytes) -> None:
        self._session = open_session(model)
        (self._input,) = self._session.get_inputs()
        self.features: int = self._input.shape[-1]

    def batch(self, inputs: Floats) -> Floats:
        outputs: Floats = self._session.run(None, {self._input.name: np.ascontiguousarray(inputs, np.float32)})[0]
        return outputs

    def __call__(self, inputs: Floats) -> Floats:
        return np.asarray(self.batch(inputs[None])[0])


def probe(features: int) -> Floats:
    """A fixed (steps, features) input, on which an exported network is compared with its original."""
    return np.sin(np.arange(PROBE_STEPS * features, dtype=np.float64) ** 1.5).reshape(-1, features).astype(np.float32)
