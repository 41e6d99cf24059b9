"""The detector's small network, run by numpy so that a service needs no inference library for it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit

from tonearm_shared.dsp.arrays import Floats

MODELS = Path(__file__).parent / "models"
NAME = "music"
WEIGHTS = "weights.npz"


@dataclass(frozen=True)
class Network:
    layers: list[Floats]  # each (inputs + 1, outputs), with the bias in the last row

    @classmethod
    def load(cls, folder: Path) -> "Network":
        with np.load(folder / WEIGHTS) as stored:
            return cls([stored[name] for name in stored.files])

    def save(self, folder: Path) -> None:
        np.savez(folder / WEIGHTS, *self.layers)

    def __call__(self, features: Floats) -> Floats:
        """(windows, 2): the probabilities that music is present, and that speech is."""
        *hidden, last = self.layers
        for layer in hidden:
            features = np.maximum(features @ layer[:-1] + layer[-1], 0)
        probabilities: Floats = expit(features @ last[:-1] + last[-1])
        return probabilities


@cache
def shipped() -> Network:
    return Network.load(MODELS / NAME)
