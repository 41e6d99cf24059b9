"""Sums by name and period, read as they stood at an earlier time. They are never saved: they would give rows away."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tonearm_hits.features import Floats
from tonearm_hits.totals import Keys, Past, Totals


@dataclass(frozen=True)
class DecayedSums:
    """One cell for each name and period, sorted by name."""

    names: Keys
    periods: NDArray[np.int16]
    amounts: NDArray[np.float32]
    """(amounts, cells)"""
    half_lives: Sequence[float]

    @classmethod
    def of(cls, names: Keys, periods: Floats, amounts: Sequence[Floats], half_lives: Sequence[float]) -> Self:
        firsts, cell_of = _distinct(names, periods)
        sums = np.array([np.bincount(cell_of, amount) for amount in amounts], np.float32)
        return cls(names[firsts], periods[firsts].astype(np.int16), sums, half_lives)

    def before(self, names: Keys, now: Floats) -> Past:
        """The sums of the periods before `now`, fading with each half-life."""
        asked, answer_of = _distinct(names, now)
        first = np.searchsorted(self.names, names[asked])
        counts = np.searchsorted(self.names, names[asked], "right") - first
        rows = np.repeat(np.arange(len(asked)), counts)
        cells = np.repeat(first - counts.cumsum() + counts, counts) + np.arange(counts.sum())
        ages = now[asked][rows] - self.periods[cells]
        rows, cells, ages = (values[ages > 0] for values in (rows, cells, ages))
        sums = [
            [np.bincount(rows, faded, len(asked)) for faded in self.amounts[:, cells] * np.exp2(-ages / half_life)]
            for half_life in self.half_lives
        ]
        since_first, since_last = np.full((2, len(asked)), np.nan)
        np.fmax.at(since_first, rows, ages)
        np.fmin.at(since_last, rows, ages)
        return Past(np.array(sums, float)[..., answer_of], since_first[answer_of], since_last[answer_of])

    def totals(self, period: float) -> Totals:
        """Each name's cells before `period` as one total, which is what a model stores."""
        names = np.unique(self.names[self.periods < period])
        past = self.before(names, np.full(len(names), period))
        parts = (values.astype(np.float32) for values in (past.sums, past.since_first, past.since_last))
        return Totals(period, np.array(self.half_lives, float), names, *parts)


def _distinct(names: Keys, periods: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """One place of each pair of name and period, in sorted order, and the number of every pair in that order."""
    name_of, period_of = (np.unique(values, return_inverse=True)[1] for values in (names, periods))
    return np.unique(name_of * len(periods) + period_of, return_index=True, return_inverse=True)[1:]
