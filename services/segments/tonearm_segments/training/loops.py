"""Pieces made of loops, held sounds and textures, cut from a song's spectra.

Pop songs alone would teach that a section ends every few bars, whatever is heard. In these, nothing happens for long.
"""

import numpy as np

from tonearm_segments.features import BeatFeatures
from tonearm_segments.rhythm.bars import Bars
from tonearm_segments.spectra.beatwise import BeatSpectra
from tonearm_segments.spectra.steps import STEP_WITHOUT_BEATS_SECONDS, Steps
from tonearm_segments.training.annotations import Annotation
from tonearm_segments.training.dataset import Example

MOST_PARTS = 4
LOOP_STEPS = (4, 8)
PART_STEPS = (32, 64, 96)
TEXTURE_STEPS = 8
FREE_STEPS = (24, 128)  # the shortest and longest part that has no beat


def looped(example: Example, random: np.random.Generator) -> Example:
    """From each of a few sections: a bar or two, repeated; one beat, held; or a few beats in random order."""
    piece, kind = example.piece, random.choice(("loop", "held", "texture"), p=(0.45, 0.2, 0.35))
    _, firsts = np.unique(example.annotation.labels, return_index=True)
    chosen = random.permutation(firsts)[: random.integers(1, MOST_PARTS + 1)]
    downbeats = np.flatnonzero(piece.bars.is_downbeat) if piece.bars.is_downbeat.any() else np.array([0])
    parts = []
    for middle in example.annotation.intervals[chosen].mean(axis=1):
        start = downbeats[np.abs(piece.grid.times[downbeats] - middle).argmin()]
        if kind == "loop":
            offsets = np.arange(random.choice(PART_STEPS)) % random.choice(LOOP_STEPS)
        else:
            offsets = random.integers(0, 1 if kind == "held" else TEXTURE_STEPS, random.integers(*FREE_STEPS))
        parts.append((start + offsets) % len(piece.grid.times))
    steps, pulse = np.concatenate(parts), np.full(sum(map(len, parts)), kind == "loop")
    grid = Steps(np.arange(len(steps) + 1) * STEP_WITHOUT_BEATS_SECONDS, pulse)
    spectra = BeatSpectra(piece.spectra.mel[steps], piece.spectra.pattern[steps], piece.spectra.pitch[steps])
    bars = Bars(piece.bars.logits[steps] * pulse, piece.bars.is_downbeat[steps] & pulse, np.zeros_like(pulse))
    annotation = Annotation(grid.edges[np.cumsum([0, *map(len, parts)])], list(map(str, chosen)))
    return Example(example.song, BeatFeatures(grid, spectra, bars, piece.prior), annotation)
