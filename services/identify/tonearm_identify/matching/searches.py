"""The ways to look a window up, from the cheapest and likeliest to the widest."""

from itertools import product
from typing import NamedTuple

import numpy as np

from tonearm_identify.matching.window import MAX_PEAKS_PER_BLOCK, PEAKS_PER_BLOCK

# Past this (about 700 songs), faint peaks bring more chance votes than true ones, and the true place ranks lower.
CROWDED_POSTINGS = 20_000_000
PEAKS_EXPONENT, POSTINGS_EXPONENT, CANDIDATES_EXPONENT = -0.19, 0.35, 0.7

Changes = tuple[tuple[float, float], ...]  # ratios of tempo and of pitch


class Search(NamedTuple):
    changes: Changes
    peaks_per_block: int
    max_postings: int  # the commonest hashes are left out past this, which bounds the time
    candidates: int

    def scaled_to(self, postings: int, shards: int) -> "Search":
        """In a crowded index, a search reads more postings and scores more places, and a dense one has fewer peaks."""
        own_crowding, crowding = (max(1, count / CROWDED_POSTINGS) for count in (postings, shards * postings))
        most_peaks = round(max(PEAKS_PER_BLOCK, self.peaks_per_block) * crowding**PEAKS_EXPONENT)
        return self._replace(
            peaks_per_block=min(self.peaks_per_block, most_peaks),
            max_postings=round(self.max_postings * own_crowding**POSTINGS_EXPONENT),
            candidates=round(self.candidates * crowding**CANDIDATES_EXPONENT),
        )


Rounds = tuple[tuple[Search, ...], ...]


def _ratios(step: float, each_way: int) -> list[float]:
    return [float(np.exp(step * number)) for number in range(-each_way, each_way + 1) if number]


# A landmark bears half a percent of error in pitch, and three times that in tempo.
PITCHES, TEMPOS = _ratios(0.01, 12), _ratios(0.033, 2)
UNCHANGED: Changes = ((1, 1),)
TELEVISION: Changes = ((25 / 24, 25 / 24), (24 / 25, 24 / 25))  # film on television, and back
VARISPEED: Changes = tuple((ratio, ratio) for ratio in _ratios(0.01, 8))
KEY_LOCK: Changes = tuple((tempo, 1) for tempo in _ratios(0.019, 4))
TRANSPOSED: Changes = tuple((1, pitch) for pitch in _ratios(np.log(2) / 12, 2))

QUICK = (Search(UNCHANGED, 24, 400_000, 60),)
DENSE = (Search(UNCHANGED, PEAKS_PER_BLOCK, 1_500_000, 200),)
COMMON = (
    Search(TELEVISION, 60, 2_000_000, 80),
    Search(KEY_LOCK + TRANSPOSED, 30, 1_200_000, 120),
    Search(VARISPEED, 24, 1_000_000, 80),
)
DEEP = (Search(UNCHANGED, MAX_PEAKS_PER_BLOCK, 2_000_000, 300),)
WIDE = (Search(tuple(product([1, *TEMPOS], PITCHES)), 12, 1_500_000, 80),)
ROUNDS = (QUICK, DENSE, COMMON, DEEP + WIDE)


def sweep(number: int, likely: tuple[Search, ...] = ()) -> Rounds:
    """For one of many windows in a row. Only a short cue can slip between the dearer searches."""
    return (DENSE + likely, *[COMMON] * (number % 2 == 0), *[DEEP + WIDE] * (number % 6 == 0))


def at_change(speed: float, pitch: float) -> tuple[Search, ...]:
    return (Search(((speed, pitch),), 60, 1_000_000, 60),)
