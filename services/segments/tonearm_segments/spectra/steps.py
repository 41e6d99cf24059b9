"""The time base of beat-synchronous features."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from tonearm_shared.dsp.arrays import Flags, Floats

STEP_WITHOUT_BEATS_SECONDS = 0.5
LONGEST_BEAT_SECONDS = 1.32  # a tenth over a beat at 50 BPM


@dataclass(frozen=True)
class Steps:
    """Steps that cover a recording: its beats, and even steps wherever it has none."""

    edges: Floats  # seconds; step i lasts from edges[i] to edges[i + 1]
    is_beat: Flags

    @classmethod
    def of(cls, beats: Floats, duration: float) -> Self:
        step = float(np.median(np.diff(beats))) if len(beats) > 1 else STEP_WITHOUT_BEATS_SECONDS
        starts = [beats]
        for index, (start, end) in enumerate(pairwise([0.0, *beats, duration])):
            if end - start > LONGEST_BEAT_SECONDS or not len(beats):
                starts.append(np.linspace(start, end, max(1, round((end - start) / step)), endpoint=False)[index > 0 :])
        times = np.unique(np.concatenate(starts))
        return cls(np.append(times, duration), np.isin(times, beats))

    @property
    def times(self) -> Floats:
        return self.edges[:-1]
