"""What sections are found from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from tonearm_segments.features import BeatFeatures
from tonearm_segments.rhythm.bars import Bars
from tonearm_segments.spectra.beatwise import BeatSpectra
from tonearm_segments.spectra.steps import Steps
from tonearm_segments.structure.similarity import in_context, views
from tonearm_shared.dsp.arrays import Floats, Ints

CHUNK_STEPS, CONTEXT_STEPS = 896, 128  # a song is one chunk; in a mix, repeats are sought some minutes around
PASSAGE_REACH = 16  # beats on each side


@dataclass(frozen=True)
class FormFeatures:
    """A recording or a stretch of one, with a row for each step."""

    grid: Steps
    spectra: BeatSpectra
    bars: Bars
    duration: float  # of the whole recording
    from_audio: bool = True  # some training songs have only chroma and timbre, and spectra rebuilt from those

    @classmethod
    def of(cls, features: BeatFeatures) -> Self:
        return cls(features.grid, features.spectra, features.bars, float(features.grid.edges[-1]))

    def __len__(self) -> int:
        return len(self.grid.times)

    def __getitem__(self, steps: slice) -> "FormFeatures":
        if steps.stop - steps.start == len(self):
            return self  # with its views
        grid = Steps(self.grid.edges[steps.start : steps.stop + 1], self.grid.is_beat[steps])
        return FormFeatures(grid, self.spectra[steps], self.bars[steps], self.duration, self.from_audio)

    @property
    def middles(self) -> Floats:
        return self.grid.times + np.diff(self.grid.edges) / 2

    def times_of(self, edges: Ints) -> Floats:
        """In seconds, for sections between these steps. The first also takes what comes before the first beat."""
        return np.append(0, self.grid.edges[edges[1:]])

    @cached_property
    def views(self) -> list[Floats]:
        return views(self.spectra)

    @cached_property
    def passages(self) -> Floats:
        """(steps, steps): how alike the eight bars around two steps are, in all views."""
        return in_context(np.hstack(self.views) / 2, PASSAGE_REACH)
