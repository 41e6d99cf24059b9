"""A stretch of a query, ready to be laid over songs."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tonearm_identify.matching.peaks import TICKS_PER_FRAME, Peaks, pick_peaks
from tonearm_identify.matching.spectrum import BINS, BLOCK_FRAMES, spectrum
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats

WINDOW_FRAMES, MAX_WINDOW_FRAMES = 10 * BLOCK_FRAMES, 12 * BLOCK_FRAMES
HOP_FRAMES = 7 * BLOCK_FRAMES  # windows in a row overlap by a sting's length
PEAKS_PER_BLOCK, MAX_PEAKS_PER_BLOCK = 90, 140  # far more than a song keeps, since the loudest may all be speech
MAX_SALIENCE_DB = 15.0  # so that no single loud cell can carry a match
FALL_DB = 4.0  # a cell this far down the side of a peak counts for 1/e of it
MIN_SPREAD_DB = 1.4  # a steady tone or silence has no spread, and must not be scaled up to have one
HELD_FRAMES = 4, 10
SURROUND = (BINS * np.arange(-1, 2)[:, None] + np.arange(-7, 8)).ravel()


class Alignment(NamedTuple):
    """Frame f of the query is frame `offset + f * speed` of the song, and its frequencies are `pitch` times as high."""

    offset: float
    speed: float
    pitch: float

    def moved(self, frames: float) -> Self:
        """The same alignment, for a window that begins this much later."""
        return self._replace(offset=self.offset + frames * self.speed)


@dataclass(frozen=True)
class Window:
    first: int  # frame of the query. All else here counts from it.
    levels: Floats
    salience: Floats  # how much of a peak a cell is, as a z-score within its bin: a shared key is no evidence
    all_peaks: Peaks

    @classmethod
    def of(cls, recording: Recording, first: int, stop: int) -> Self:
        found = spectrum(recording, first, stop)
        salience = np.clip(found.contrast, 0, MAX_SALIENCE_DB)
        salience *= np.exp(found.shortfall * np.float32(-1 / FALL_DB))
        salience -= salience.mean(axis=0)
        salience -= salience.mean(axis=1, keepdims=True)
        salience /= np.maximum(np.sqrt(np.einsum("fb,fb->b", salience, salience) / len(salience)), MIN_SPREAD_DB)
        return cls(first, found.levels, salience, pick_peaks(found, MAX_PEAKS_PER_BLOCK))

    @cached_property
    def peaks(self) -> Peaks:
        """All but the faintest, which only vote."""
        return self.all_peaks[self.all_peaks.ranks < PEAKS_PER_BLOCK]

    def crop(self, start: int, stop: int) -> Self:
        peaks = self.all_peaks[(self.all_peaks.frames >= start) & (self.all_peaks.frames < stop)]
        peaks = replace(peaks, ticks=peaks.ticks - np.uint32(start * TICKS_PER_FRAME))
        return type(self)(self.first + start, self.levels[start:stop], self.salience[start:stop], peaks)

    def __len__(self) -> int:
        return len(self.salience)

    def standardised(self) -> Self:
        """A crop as if it were the whole clip. A sting stands out too much among the quiet frames around it."""
        centred = self.salience - self.salience.mean(axis=0)
        return replace(self, salience=centred / np.maximum(centred.std(axis=0), 1))

    @cached_property
    def texture(self) -> tuple[float, float, float]:
        """What kind of sound this is. Music holds its partials for long, speech briefly and noise not at all."""
        cells = self.salience.ravel()
        held = (np.dot(cells[lag * BINS :], cells[: -lag * BINS]) / (np.dot(cells, cells) + 1) for lag in HELD_FRAMES)
        swing = np.log1p(np.abs(np.diff(self.levels[::2, : BINS // 2].mean(axis=1))).mean())
        return float(next(held)), float(next(held)), float(swing)

    def surround(self, cells: NDArray[np.intp]) -> Floats:
        """The mean level about each cell, under which a peak there would be masked."""
        levels: Floats = self.levels.take(cells + SURROUND[:, None], mode="clip").mean(axis=0)
        return levels

    def salience_at(self, frames: Floats, bins: Floats) -> Floats:
        return self.salience.take(self.cells(frames, bins))

    def cells(self, frames: NDArray[Any], bins: NDArray[Any]) -> NDArray[np.intp]:
        """The flat index of the cell nearest to each point."""
        rows = np.clip(frames + 0.5, 0, len(self) - 1).astype(np.intp)
        cells: NDArray[np.intp] = rows * BINS + np.minimum(bins + 0.5, BINS - 1).astype(np.intp)
        return cells
