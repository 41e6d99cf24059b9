"""Tests made of crowds that training never heard, mixed into music that it never heard."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tonearm_liveness.features import RATE, Array
from tonearm_liveness.training.layers import looped
from tonearm_liveness.training.synthesis import gain

CROWD_SECONDS = (5, 10)
CLEAR_SECONDS = 2.5  # of plain music on each side, so that neither edge comes free
EDGE_SECONDS = 2
OVATION_SECONDS, OVATION_DB = 5, -6


@dataclass(frozen=True)
class Mix:
    crowd: str
    samples: Array
    start: float
    end: float

    def judge(self, spans: Sequence[tuple[float, float]]) -> dict[str, bool]:
        return {
            "heard": any(start < self.end and end > self.start for start, end in spans),
            "edges_within_2s": any(
                max(abs(start - self.start), abs(end - self.end)) <= EDGE_SECONDS for start, end in spans
            ),
        }


def mixes(music: Sequence[Array], crowds: dict[str, Array], level_db: float, seed: int) -> Iterator[Mix]:
    """One mix for each clip. The level is that of the crowd's RMS beside the music's over the same span."""
    rng, names, clear = np.random.default_rng(seed), sorted(crowds), int(CLEAR_SECONDS * RATE)
    for number, clip in enumerate(music):
        name = names[number % len(names)]
        length = min(int(rng.uniform(*CROWD_SECONDS) * RATE), len(clip) - 2 * clear - 1)
        start = int(rng.integers(clear, len(clip) - clear - length))
        samples = clip.copy()
        span = samples[start : start + length]
        span += looped(crowds[name], length) * span.std() * gain(level_db)
        yield Mix(name, samples, start / RATE, (start + length) / RATE)


def with_ovation(song: Array, crowd: Array) -> dict[str, Array]:
    """The song with a crowd before it, and with one after it."""
    ovation = looped(crowd, OVATION_SECONDS * RATE) * song.std() * gain(OVATION_DB)
    return {"before": np.r_[ovation, song], "after": np.r_[song, ovation]}
