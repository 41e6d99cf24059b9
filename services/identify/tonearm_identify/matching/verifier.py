"""From evidence to the odds that a song is the right one."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

NAME, WEIGHTS = "landmarks", "weights.npz"


class Verifier:
    """A network with one hidden layer, over the evidence and the score of the song's rivals."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._arrays = dict(arrays)

    @classmethod
    def load(cls, folder: Path) -> "Verifier":
        with np.load(folder / WEIGHTS) as arrays:
            return cls(arrays)

    def log_odds(self, features: NDArray[Any]) -> NDArray[np.float64]:
        """For a clip that was, beforehand, as likely to be in the catalog as not."""
        arrays = self._arrays
        standard = (features - arrays["mean"]) / arrays["scale"]
        return np.maximum(standard @ arrays["hidden"] + arrays["hidden_bias"], 0) @ arrays["output"] + arrays["bias"]


def probability(log_odds: float) -> float:
    return float(0.5 + 0.5 * np.tanh(log_odds / 2))
