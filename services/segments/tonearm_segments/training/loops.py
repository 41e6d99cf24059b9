"""Pieces made of loops, held sounds and textures, cut from a song's spectra.

Pop songs alone would teach that a section ends every few bars, whatever is heard. In these, nothing happens for long.
"""

from dataclasses import replace

import numpy as np

from tonearm_segments.rhythm.bars import Bars
from tonearm_segments.spectra.beatwise import BeatSpectra
from tonearm_segments.spectra.steps import STEP_WITHOUT_BEATS_SECONDS, Steps
from tonearm_segments.structure.features import FormFeatures
from tonearm_segments.training.annotations import Annotation
from tonearm_segments.training.dataset import Example

MOST_PARTS = 4
LOOP_STEPS = (4, 8)
PART_STEPS = (32, 64, 96)
VAMP_STEPS = (8, 16)
TEXTURE_STEPS = 8
FREE_STEPS = (24, 128)  # the shortest and longest part that has no beat


def over_one_vamp(piece: FormFeatures, random: np.random.Generator) -> FormFeatures:
    """The same song with a few bars of its harmony looped throughout, as in hip hop, so only its sound has a form."""
    pitch, length = piece.spectra.pitch, random.choice(VAMP_STEPS)
    start = length * random.integers(max(1, len(pitch) // length))
    vamp = pitch[(start + np.arange(len(pitch)) % length) % len(pitch)]
    own = pitch * np.linspace(0, random.uniform(0.2, 0.8), pitch.shape[-1], dtype=np.float32)  # the tune stays on top
    return replace(piece, spectra=replace(piece.spectra, pitch=np.maximum(vamp, own) + own / 4))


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
    return Example(example.song, FormFeatures(grid, spectra, bars, float(grid.edges[-1])), annotation)
