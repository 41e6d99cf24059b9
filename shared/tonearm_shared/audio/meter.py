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
        self._unfiltered = self._unsummed = np.zeros((len(channels), 0), np.float32)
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
        runs, self._unfiltered = whole_rows(self._unfiltered, block, RUN_SAMPLES)
        steps, self._unsummed = whole_rows(self._unsummed, self._filter.apply(runs), self._step)
        self._steps.append(self._weights @ np.vecdot(steps, steps))


def whole_rows(
    rest: NDArray[np.float32], block: NDArray[np.float32], size: int
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """`rest` and then `block` as (channels, rows, size), and what is left over."""
    joined = np.hstack([rest, block]) if rest.size else block
    rows = joined.shape[1] // size
    return joined[:, : rows * size].reshape(len(joined), rows, size), joined[:, rows * size :]
