"""Any channel layout to mono, without letting channels of opposite polarity cancel."""

import numpy as np
from numpy.typing import NDArray

from tonearm_shared.audio.recording import Levels

# Wide stereo dips a little below zero; only a wiring fault goes this far.
INVERTED_CORRELATION = -0.6


class Downmix:
    def __init__(self, channels: int) -> None:
        self._products = np.zeros((channels, channels))
        self.length = 0
        self._sum = self._squares = 0.0
        self._low, self._high = np.inf, -np.inf

    def mix(self, block: NDArray[np.float32]) -> NDArray[np.float32]:
        """(channels, samples) to (samples,), flipping any channel that has so far opposed the strongest one."""
        for row, channel in enumerate(block):
            for column in range(row + 1):
                self._products[row, column] += float(channel @ block[column])
                self._products[column, row] = self._products[row, column]
        energy = self._products.diagonal()
        strongest = energy.argmax()
        inverted = self._products[strongest] < INVERTED_CORRELATION * np.sqrt(energy * energy[strongest])
        mono = (np.where(inverted, -1, 1) / len(block)).astype(np.float32) @ block
        self.length += len(mono)
        self._sum += float(mono.sum())
        self._squares += float(mono @ mono)
        self._low, self._high = min(self._low, float(mono.min())), max(self._high, float(mono.max()))
        return mono

    def levels(self) -> Levels:
        variance = self._squares / self.length - (self._sum / self.length) ** 2
        return Levels(peak=(self._high - self._low) / 2, rms=max(variance, 0) ** 0.5)
