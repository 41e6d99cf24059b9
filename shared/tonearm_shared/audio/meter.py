"""K-weighted power of the original channels, measured block by block."""

import numpy as np
from numpy.typing import NDArray

from tonearm_shared.audio.loudness import STEP_SECONDS, k_weighting
from tonearm_shared.audio.recursive_filter import RUN_SAMPLES, RecursiveFilter

SURROUND_WEIGHT = 1.41
CHANNEL_WEIGHTS = {"LFE": 0.0, "LFE2": 0.0} | dict.fromkeys(("BL", "BR", "BC", "SL", "SR"), SURROUND_WEIGHT)


class PowerMeter:
    def __init__(self, rate: int, channels: list[str]) -> None:
        self._step = round(rate * STEP_SECONDS)
        self._weights = np.array([CHANNEL_WEIGHTS.get(name, 1) / self._step for name in channels], np.float32)
        self._filter = RecursiveFilter(k_weighting(rate), len(channels))
        self._unfiltered = self._open = np.zeros((len(channels), 0), np.float32)
        self._steps = [np.zeros(0, np.float32)]
        self._length = 0

    def add(self, block: NDArray[np.float32]) -> None:
        """`block` is (channels, samples)."""
        self._length += block.shape[1]
        self._measure(block)

    def power(self) -> NDArray[np.float32]:
        """Call it once, after the last block."""
        self._measure(np.zeros((len(self._weights), RUN_SAMPLES), np.float32))
        return np.concatenate(self._steps)[: self._length // self._step]

    def _measure(self, block: NDArray[np.float32]) -> None:
        joined = np.hstack([self._unfiltered, block]) if self._unfiltered.size else block
        runs, self._unfiltered = whole_rows(joined, RUN_SAMPLES)
        weighted = self._filter.apply(runs)
        # The step that the last block left open is completed by itself, which saves joining the blocks.
        head, weighted = np.hsplit(weighted, [self._step - self._open.shape[1]])
        self._open = np.hstack([self._open, head])
        if self._open.shape[1] == self._step:
            first, (steps, self._open) = self._open[:, None], whole_rows(weighted, self._step)
            self._steps += [self._weights @ np.vecdot(each, each) for each in (first, steps)]


def whole_rows(block: NDArray[np.float32], size: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """As (channels, rows, size), and what is left over."""
    rows = block.shape[1] // size
    return block[:, : rows * size].reshape(len(block), rows, size), block[:, rows * size :]
