"""What every answer is made from: the two musicnn networks' units and tags for each patch, and descriptors.

Pons and Serra, "musicnn: pre-trained convolutional neural networks for music audio tagging", 2019.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tonearm_genre.descriptors import describe
from tonearm_genre.patches import PATCH_SAMPLES, RATE, Window
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.dsp.filterbanks import mel_filters
from tonearm_shared.dsp.stft import hann, magnitudes
from tonearm_shared.models.cards import read_card
from tonearm_shared.models.onnx import open_session

SHIPPED = Path(__file__).parent / "models"
PARTS = SHIPPED / "parts"  # what every genre model relies on
NETWORK_FILE, INSTRUMENTS_FILE, VOICE_FILE = "musicnn.onnx", "instruments.npy", "voice.npy"

FFT_SIZE, HOP = 512, 256
MEL_BANDS, PATCH_FRAMES = 96, 187
COMPRESSION = 1e4
UNITS = 978


@dataclass(frozen=True)
class Embeddings:
    """One row for each patch."""

    rows: Floats  # the networks' units, then the descriptors of the patch's window
    tags: Floats

    @property
    def units(self) -> Floats:
        return self.rows[:, :UNITS]

    @property
    def mean(self) -> Floats:
        mean: Floats = self.rows.mean(axis=0)
        return mean

    @classmethod
    def join(cls, parts: Iterable["Embeddings"]) -> "Embeddings":
        rows, tags = zip(*((part.rows, part.tags) for part in parts), strict=True)
        return cls(np.concatenate(rows), np.concatenate(tags))


class FeatureExtractor:
    def __init__(self, folder: Path = PARTS / "musicnn") -> None:
        self.card = read_card(folder)
        self._session = open_session(folder / NETWORK_FILE)
        self._window = hann(FFT_SIZE)
        self._filters = mel_filters(RATE, FFT_SIZE, MEL_BANDS)

    def spectrogram(self, patch: Floats) -> Floats:
        """(PATCH_FRAMES, MEL_BANDS), compressed as in the networks' training."""
        padded = np.pad(patch, (0, (PATCH_FRAMES - 1) * HOP + FFT_SIZE - PATCH_SAMPLES), "reflect")
        return np.log10(1 + COMPRESSION * (magnitudes(padded, self._window, HOP) ** 2 @ self._filters))

    def extract(self, window: Window) -> Embeddings:
        # One patch at a time stays in the CPU's cache, which a batch does not.
        outputs = [self._session.run(None, {"patch": self.spectrogram(patch)[None]}) for patch in window.patches]
        units, tags = map(np.concatenate, zip(*outputs, strict=True))
        descriptors = describe(window.sounding, (len(units) + 1) // 2)
        return Embeddings(np.hstack([units, np.tile(descriptors, (len(units), 1))]), tags)
