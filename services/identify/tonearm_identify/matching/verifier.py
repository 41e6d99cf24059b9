"""From evidence to the odds that a song is the right one."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tonearm_shared.models.store import ModelStore
from tonearm_shared.settings import Settings

SHIPPED = Path(__file__).parents[1] / "models"
NAME, WEIGHTS = "landmarks", "weights.npz"
FORMAT = 2  # reads more features than format 1, whose sixteen come first


class Verifier:
    """Small networks of one hidden layer, side by side, over the evidence and the score of the song's rivals."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._arrays = dict(arrays)

    @classmethod
    def load(cls, folder: Path) -> "Verifier":
        with np.load(folder / WEIGHTS) as arrays:
            return cls(arrays)

    def log_odds(self, features: NDArray[Any]) -> NDArray[np.float64]:
        """For a clip that was, beforehand, as likely to be in the catalog as not."""
        arrays = self._arrays
        standard = (features[..., : len(arrays["mean"])] - arrays["mean"]) / arrays["scale"]
        hidden = np.maximum(standard @ arrays["hidden"] + arrays["hidden_bias"], 0)
        return np.asarray(hidden @ arrays["output"] + arrays["bias"])


def served_verifier() -> Verifier:
    """The user's own if there is one, as a server would choose."""
    return ModelStore(SHIPPED, Settings().models / "identify", lambda folder, _: Verifier.load(folder), FORMAT).get(
        NAME
    )
