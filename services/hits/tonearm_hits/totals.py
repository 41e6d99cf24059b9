"""Fading sums by name, with no trace of the single entries that went into them."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from tonearm_hits.features import Floats

Keys = NDArray[np.uint64]


@dataclass(frozen=True)
class Past:
    """What was known of each name before some period. Ages are in periods, and NaN for an unknown name."""

    sums: Floats
    """(half-lives, amounts, names)"""
    since_first: Floats
    since_last: Floats


class Sums(Protocol):
    """`Totals` in a saved chart. Training reads a ledger instead, which can go back in time."""

    def before(self, names: Keys, now: Floats) -> Past: ...


@dataclass(frozen=True)
class Totals:
    """One set of sums for each name, as they stood when `period` began."""

    period: float
    half_lives: Floats
    names: Keys
    """Sorted."""
    sums: NDArray[np.float32]
    """(half-lives, amounts, names)"""
    since_first: NDArray[np.float32]
    since_last: NDArray[np.float32]

    def before(self, names: Keys, now: Floats) -> Past:
        """The sums faded on to `now`, or as they stand if that is earlier."""
        places = np.minimum(np.searchsorted(self.names, names), len(self.names) - 1)
        is_known, waited = self.names[places] == names, np.maximum(now - self.period, 0)
        sums = self.sums[..., places] * is_known * np.exp2(-waited / self.half_lives[:, None, None])
        first, last = (
            np.where(is_known, ages[places] + waited, np.nan) for ages in (self.since_first, self.since_last)
        )
        return Past(sums, first, last)
