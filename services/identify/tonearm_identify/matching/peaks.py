"""Spectral peaks: the fingerprint that is stored, from which all else can be rebuilt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tonearm_identify.matching.spectrum import BINS, BLOCK_FRAMES, Spectrum
from tonearm_shared.dsp.arrays import Floats

# Stored beside each fingerprint. A change to the spectrum, the picking or the packing needs a new number.
FORMAT = 1
TICKS_PER_FRAME, STEPS_PER_BIN = 4, 64
FIELD_TYPES = tuple(map(np.dtype, ("<u4", "<u2", "i1", "u1")))
LOWEST_BIN, HIGHEST_BIN = 5, BINS - 12  # 40 Hz to 3.9 kHz
MIN_CONTRAST_DB = 3.0
HALF_WEIGHT_RANK = 6
# Contrast alone would favour faint peaks, which noise covers first. Most noise falls by 3 dB an octave.
LEVEL_WEIGHT, TILT_DB_PER_OCTAVE = 0.35, 3.0


@dataclass(frozen=True)
class Peaks:
    """In order of time."""

    ticks: NDArray[np.uint32]
    steps: NDArray[np.uint16]
    levels: NDArray[np.int8]  # dB
    ranks: NDArray[np.uint8]  # 0 for the strongest of its block of frames

    def __len__(self) -> int:
        return len(self.ticks)

    def __getitem__(self, chosen: Any) -> Self:
        return type(self)(*(field[chosen] for field in self.fields()))

    @property
    def frames(self) -> NDArray[np.float64]:
        return self.ticks / TICKS_PER_FRAME

    @property
    def bins(self) -> NDArray[np.float64]:
        return self.steps / STEPS_PER_BIN

    def fields(self) -> tuple[NDArray[Any], ...]:
        return self.ticks, self.steps, self.levels, self.ranks

    def to_bytes(self) -> bytes:
        return b"".join(field.tobytes() for field in self.fields())

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        ends = np.cumsum([kind.itemsize for kind in FIELD_TYPES])
        parts = np.split(np.frombuffer(data, np.uint8), ends[:-1] * (len(data) // ends[-1]))
        return cls(*(part.view(kind) for part, kind in zip(parts, FIELD_TYPES, strict=True)))

    @classmethod
    def of(cls, frames: NDArray[Any], bins: NDArray[Any], levels: NDArray[Any], ranks: NDArray[Any]) -> Self:
        """From real numbers in any order."""
        values = (frames * TICKS_PER_FRAME, bins * STEPS_PER_BIN, np.clip(levels, -128, 127), ranks)
        peaks = cls(*(np.rint(value).astype(kind) for value, kind in zip(values, FIELD_TYPES, strict=True)))
        return peaks[np.argsort(peaks.ticks, kind="stable")]

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(part.fields() for part in parts), strict=True)))


def rank_weights(ranks: NDArray[np.uint8]) -> NDArray[np.float64]:
    """Higher for the strong peaks, which outlast noise."""
    return HALF_WEIGHT_RANK / (HALF_WEIGHT_RANK + ranks.astype(np.float64))


def pick_peaks(spectrum: Spectrum, per_block: int) -> Peaks:
    """The strongest local maxima of each block, timed from the spectrum's first frame."""
    is_peak = spectrum.shortfall == 0
    is_peak[[0, -1]] = is_peak[:, :LOWEST_BIN] = is_peak[:, HIGHEST_BIN:] = False
    cells = np.flatnonzero(is_peak & (spectrum.contrast > MIN_CONTRAST_DB))
    frames, bins = np.divmod(cells, BINS)
    flat = spectrum.levels.ravel()
    tilted = flat[cells] + TILT_DB_PER_OCTAVE * np.log2(bins)
    strengths = (1 - LEVEL_WEIGHT) * spectrum.contrast.ravel()[cells] + LEVEL_WEIGHT * tilted

    blocks = frames // BLOCK_FRAMES
    order = np.lexsort((-strengths, blocks))
    ranks = np.arange(len(cells)) - np.searchsorted(blocks, blocks)
    kept, ranks = order[ranks < per_block], ranks[ranks < per_block]
    cells = cells[kept]
    return Peaks.of(frames[kept] + _vertex(flat, cells, BINS), bins[kept] + _vertex(flat, cells, 1), flat[cells], ranks)


def _vertex(flat: Floats, cells: NDArray[np.intp], stride: int) -> NDArray[Any]:
    """How far, -0.5 to 0.5, the top of a parabola through each maximum and its neighbours lies from it."""
    before, after = flat[cells - stride], flat[cells + stride]
    return 0.5 * (before - after) / np.minimum(before + after - 2 * flat[cells], -1e-6)
