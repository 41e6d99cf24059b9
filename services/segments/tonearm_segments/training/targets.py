"""What the network is to say at each step of an annotated song."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tonearm_segments.structure.features import CHUNK_STEPS, CONTEXT_STEPS
from tonearm_segments.structure.functions import FUNCTIONS
from tonearm_segments.structure.inputs import network_input
from tonearm_segments.structure.novelty import novelty_features
from tonearm_segments.training.dataset import Example
from tonearm_segments.training.metrics import nearest_steps
from tonearm_shared.dsp.arrays import Flags, Floats
from tonearm_shared.dsp.chunks import chunks

NEIGHBOUR_TARGET = 0.05
CHORUS_EDGE_STEPS = 13  # around the edge of a chorus, within which no other section starts
UNMARKED_WEIGHT = 0.01  # of a downbeat where a boundary would not have been marked; zero is for padding


@dataclass(frozen=True)
class Sequence:
    inputs: Floats  # (steps, features)
    boundaries: Floats  # (steps, 2): the target, and its weight
    functions: Flags  # (steps, functions): those that the annotation allows


def boundary_targets(example: Example) -> Floats:
    """1 at the step nearest each boundary."""
    targets = np.zeros(len(example.piece), np.float32)
    targets[nearest_steps(example, example.annotation.edges[1:-1]).astype(int)] = 1
    return np.convolve(targets, [NEIGHBOUR_TARGET, 1, NEIGHBOUR_TARGET], "same").clip(0, 1)


def allowed_functions(example: Example) -> Flags:
    """(steps, functions). Where none is named, any may be right, but for a chorus if all those are marked."""
    named = np.array(example.functions)
    allowed: Flags = named[:, None] == np.array(FUNCTIONS)
    allowed[named == ""] = [name != "chorus" or not example.annotation.choruses_only for name in FUNCTIONS]
    return allowed


def sequences(example: Example) -> Iterator[Sequence]:
    """In the chunks that serving would read."""
    piece, targets, allowed = example.piece, boundary_targets(example), allowed_functions(example)
    weights = np.ones(len(piece))
    if example.annotation.choruses_only:
        marked = np.convolve(targets, np.ones(CHORUS_EDGE_STEPS))[CHORUS_EDGE_STEPS // 2 :][: len(piece)] > 0
        weights[piece.bars.is_downbeat & ~marked] = UNMARKED_WEIGHT
    boundaries = np.column_stack([targets, weights]).astype(np.float32)
    for steps, _ in chunks(len(piece), CHUNK_STEPS, CONTEXT_STEPS):
        part = piece[steps]
        yield Sequence(
            network_input(part, novelty_features(part)).astype(np.float16), boundaries[steps], allowed[steps]
        )
