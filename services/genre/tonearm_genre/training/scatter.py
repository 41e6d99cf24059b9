"""How embeddings vary without a change of class."""

from dataclasses import dataclass

import numpy as np

from tonearm_genre.training.dataset import Example, balance, labels_of
from tonearm_shared.dsp.arrays import Floats

# A dead unit varies only by the rounding of its mean, which gives away the number of patches, and so a clip's length.
DEAD_SPREAD = 1e-3
WITHIN_CLIP_WEIGHT = 0.5  # of the variation among a clip's patches, and among its copies, beside that among clips
RIDGE = 0.5  # added to every variance, since there are fewer clips than units


@dataclass(frozen=True)
class Scatter:
    """`centres` and `covariance` are those of the standardised embeddings."""

    mean: Floats
    scale: Floats  # zero for a dead unit
    centres: Floats  # (classes, units)
    covariance: Floats

    def standardise(self, embeddings: Floats) -> Floats:
        return (embeddings - self.mean) * self.scale


def fit_scatter(examples: list[Example]) -> Scatter:
    labels, weights = labels_of(examples), balance(examples)
    clips = np.array([example.embedding for example in examples])
    spread = clips.std(axis=0, dtype=float).astype(np.float32)
    mean, scale = clips.mean(axis=0), (spread > DEAD_SPREAD) / np.maximum(spread, DEAD_SPREAD)
    members = (labels == np.arange(labels.max() + 1)[:, None]) * weights
    centres = (members @ clips / members.sum(axis=1, keepdims=True)).astype(np.float32)

    def moments(offsets: Floats) -> Floats:
        scaled = offsets * scale
        return scaled.T @ scaled / np.float32(len(scaled))

    patches = np.concatenate([example.embeddings.units - example.embedding for example in examples])
    copies = np.concatenate([example.variants - example.embedding for example in examples])
    covariance = moments(clips - centres[labels]) + WITHIN_CLIP_WEIGHT * (moments(patches) + moments(copies))
    return Scatter(mean, scale, (centres - mean) * scale, covariance + RIDGE * np.eye(len(mean), dtype=np.float32))
