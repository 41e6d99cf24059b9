"""A stretch of a query, ready to be laid over songs."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tonearm_identify.matching.peaks import Peaks, pick_peaks
from tonearm_identify.matching.spectrum import BINS, BLOCK_FRAMES, spectrum
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats

WINDOW_FRAMES, MAX_WINDOW_FRAMES = 10 * BLOCK_FRAMES, 12 * BLOCK_FRAMES
PEAKS_PER_BLOCK = 90  # far more than a song keeps, since the loudest may all be speech
MAX_SALIENCE_DB = 15.0  # so that no single loud cell can carry a match
FALL_DB = 4.0  # a cell this far down the side of a peak counts for 1/e of it
MIN_SPREAD_DB = 1.4  # a steady tone or silence has no spread, and must not be scaled up to have one


class Alignment(NamedTuple):
    """Frame f of the query is frame `offset + f * speed` of the song, and its frequencies are `pitch` times as high."""

    offset: float
    speed: float
    pitch: float


@dataclass(frozen=True)
class Window:
    first: int  # frame of the query. All else here counts from it.
    levels: Floats
    salience: Floats  # how much of a peak a cell is, as a z-score within its bin: a shared key is no evidence
    peaks: Peaks

    @classmethod
    def of(cls, recording: Recording, first: int, stop: int) -> Self:
        found = spectrum(recording, first, stop)
        salience = np.clip(found.contrast, 0, MAX_SALIENCE_DB)
        salience *= np.exp(found.shortfall * np.float32(-1 / FALL_DB))
        salience -= salience.mean(axis=0)
        salience -= salience.mean(axis=1, keepdims=True)
        salience /= np.maximum(np.sqrt(np.einsum("fb,fb->b", salience, salience) / len(salience)), MIN_SPREAD_DB)
        return cls(first, found.levels, salience, pick_peaks(found, PEAKS_PER_BLOCK))

    def __len__(self) -> int:
        return len(self.levels)

    def cells(self, frames: NDArray[Any], bins: NDArray[Any]) -> NDArray[np.intp]:
        """The flat index of the cell nearest to each point."""
        rows = np.clip(frames + 0.5, 0, len(self) - 1).astype(np.intp)
        return rows * BINS + np.minimum(bins + 0.5, BINS - 1).astype(np.intp)
