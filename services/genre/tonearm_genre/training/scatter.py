"""How embeddings vary without a change of class."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tonearm_genre.features import UNITS
from tonearm_genre.training.dataset import Example
from tonearm_genre.training.labels import balance, trust
from tonearm_shared.dsp.arrays import Floats

# A dead unit varies only by the rounding of its mean, which gives away the number of patches, and so a clip's length.
DEAD_SPREAD = 1e-3
DESCRIPTOR_WEIGHT = 1.5  # beside a unit's, since they are fewer
WITHIN_CLIP_WEIGHT = 0.5  # of the variation among a clip's patches, and among its copies, beside that among clips
RIDGE = 0.5  # added to every variance, since there are hardly more clips than units


def means(examples: list[Example]) -> Floats:
    return np.array([example.embeddings.mean for example in examples])


@dataclass(frozen=True)
class Scaler:
    mean: Floats
    scale: Floats  # zero for a dead unit

    @classmethod
    def fit(cls, rows: Floats) -> Self:
        spread = rows.std(axis=0, dtype=float).astype(np.float32)
        scale = (spread > DEAD_SPREAD) / np.maximum(spread, DEAD_SPREAD)
        scale[UNITS:] *= DESCRIPTOR_WEIGHT
        return cls(rows.mean(axis=0), scale)

    def __call__(self, rows: Floats) -> Floats:
        return (rows - self.mean) * self.scale

    def layer(self, weights: Floats, bias: Floats | float = 0) -> Floats:
        """A layer on standardised rows, as one on raw rows with its bias last."""
        weights = weights * self.scale[:, None]
        return np.vstack([weights, bias - self.mean.astype(float) @ weights]).astype(np.float32)


def moments(offsets: Floats) -> Floats:
    return offsets.T @ offsets / np.float32(len(offsets))


def fit_scatter(examples: list[Example], shares: Floats, scaler: Scaler) -> tuple[Floats, Floats]:
    """The classes' centres and their common covariance, standardised. `shares` divide each clip among the classes."""
    clips, weights = scaler(means(examples)), trust(examples)
    members = shares.T * balance(shares) * weights
    centres = members @ clips / np.maximum(members.sum(axis=1, keepdims=True), 1e-6)
    patches = np.concatenate([each.embeddings.rows[::2] - each.embeddings.mean for each in examples]) * scaler.scale
    copies = np.concatenate([each.copies - each.embeddings.mean for each in examples]) * scaler.scale
    offsets = (clips - shares @ centres) * np.sqrt(weights)[:, None]
    covariance = moments(offsets) + WITHIN_CLIP_WEIGHT * (moments(patches) + moments(copies))
    return centres, covariance + RIDGE * np.eye(len(covariance), dtype=np.float32)
