"""A trained model: an ONNX graph from features to probabilities, and what is needed to read its output."""

from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel
from scipy.special import softmax

from tonearm_genre.distribution import Distribution
from tonearm_genre.features import Embeddings
from tonearm_genre.patches import MOST_PATCHES, PATCH_SECONDS, RATE, Window
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.models.cards import Card
from tonearm_shared.models.onnx import open_session

FORMAT = 2  # 1 read the units alone, from more patches
GRAPH_FILE, SPEC_FILE = "classifier.onnx", "classifier.json"
FLOOR = 1e-6  # keeps a vote of zero, as from 1-NN or a forest, finite

Kind = Literal["embedding", "embedding and descriptors", "descriptors", "spectrogram"]


class Inputs(BaseModel):
    """What a model reads, and from excerpts of how many seconds."""

    kind: Kind = "embedding and descriptors"
    seconds: int = PATCH_SECONDS

    def of(self, window: Window, embeddings: Embeddings) -> Floats:
        """One row for each excerpt."""
        if self.kind == "embedding":
            return embeddings.units
        if self.kind == "embedding and descriptors":
            return embeddings.rows
        from tonearm_genre.baseline.descriptors import describe  # only a user's own model reads these
        from tonearm_genre.baseline.spectrogram import spectrogram

        excerpts = window.patches if self.seconds == PATCH_SECONDS else [np.resize(window.samples, self.seconds * RATE)]
        if self.kind == "descriptors":
            return np.stack([describe(excerpt, RATE) for excerpt in excerpts])
        return np.stack([spectrogram(excerpt, RATE) for excerpt in excerpts])


class Calibration(BaseModel):
    """Temperature scaling that trusts the mean of many excerpts more than a single one."""

    sharpness: float
    half_excerpts: float  # this many excerpts get half of the sharpness

    def probabilities(self, log_probabilities: Floats) -> Floats:
        """Of each class, from (excerpts, classes) of log probabilities."""
        count = min(len(log_probabilities), MOST_PATCHES)
        probabilities: Floats = softmax(
            log_probabilities.mean(axis=0) * self.sharpness * count / (count + self.half_excerpts)
        )
        return probabilities


class Spec(BaseModel):
    classes: list[str]
    features: Inputs
    calibration: Calibration


def floored_log(probabilities: Floats) -> Floats:
    return np.log(np.maximum(probabilities, FLOOR))


class Classifier:
    def __init__(self, folder: Path, card: Card) -> None:
        self.card = card
        self.is_format_1 = card.format == 1
        self.spec = Spec.model_validate_json((folder / SPEC_FILE).read_bytes())
        self.distribution = Distribution.load(folder)
        self._session = open_session(folder / GRAPH_FILE)

    def log_probabilities(self, window: Window, embeddings: Embeddings) -> Floats:
        """(excerpts, classes) of log probabilities, not yet calibrated."""
        rows = self.spec.features.of(window, embeddings)
        return floored_log(self._session.run(["probabilities"], {"features": rows})[0])

    def verdict(self, probabilities: Floats) -> str | None:
        sure = probabilities.max() >= self.distribution.bounds.threshold
        return self.spec.classes[probabilities.argmax()] if sure else None
