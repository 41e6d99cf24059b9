"""A trained chroma classifier, served from its arrays with no scikit-learn."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from tonearm_shared.dsp.arrays import Floats

WEIGHTS = "weights.npz"


class ChromaModel:
    """Classes are known by their recordings' digests, so a restored or rebuilt catalog cannot mislabel them."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._arrays = dict(arrays)

    @classmethod
    def load(cls, folder: Path) -> "ChromaModel":
        with np.load(folder / WEIGHTS) as arrays:
            return cls(arrays)

    def scores(self, vectors: Floats) -> NDArray[np.float64]:
        """(spans, 12) to the one-against-the-rest decision values, (spans, classes)."""
        arrays = self._arrays
        features = (vectors - arrays["mean"]) / arrays["scale"]
        if "components" in arrays:  # Nystroem
            distances = np.square(features[:, None] - arrays["components"]).sum(axis=2)
            features = np.exp(-arrays["gamma"] * distances) @ arrays["normalization"].T
        elif "sketches" in arrays:  # PolynomialCountSketch: a circular convolution of count sketches
            sketched = np.column_stack([features, np.ones(len(features))]) @ arrays["sketches"]
            features = np.fft.ifft(np.fft.fft(sketched).prod(axis=0)).real
        scores: NDArray[np.float64] = features @ arrays["coef"].T + arrays["intercept"]
        return scores

    def classify(self, vectors: Floats, song_ids: Mapping[str, int]) -> tuple[int, float] | None:
        """The likeliest song among those still enrolled (by digest), and the chance that a clean clip is it."""
        pairs = zip(self._arrays["digests"].tolist(), self._arrays["digest_classes"].tolist(), strict=True)
        songs = {label: song_ids[digest] for digest, label in pairs if digest in song_ids}
        if not songs:
            return None
        scores = self.scores(vectors).mean(axis=0)
        best = max(songs, key=lambda label: scores[label])
        slope, bias = self._arrays["calibration"]
        margin = scores[best] - np.delete(scores, best).max()
        return songs[best], float(expit(slope * margin + bias))
