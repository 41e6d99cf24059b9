"""Fit the boundary network, and choose how its scores become boundaries."""

from collections import Counter
from itertools import product
from typing import Any

import numpy as np

from tonearm_segments.arrays import Floats
from tonearm_segments.network import Network
from tonearm_segments.sequences import chunks
from tonearm_segments.structure.boundaries import CHUNK_STEPS, CONTEXT_STEPS, Decoding, boundary_logits, pick_boundaries
from tonearm_segments.structure.novelty import boundary_features
from tonearm_segments.training import networks
from tonearm_segments.training.examples import Example
from tonearm_segments.training.networks import Recipe
from tonearm_segments.training.roughening import roughen
from tonearm_segments.training.scores import boundary_f, nearest_steps

# It sees 63 beats, or 16 bars. The second output learns phrases, so that songs annotated in phrases can teach too.
BOUNDARIES = Recipe(
    width=32, dilations=(1, 2, 4, 8, 16), outputs=2, dropout=0.15, weight_decay=0.1, epochs=10, batch=16
)
CROP_STEPS = 192
ROUGH_COPIES = 2
NEIGHBOUR_TARGET = 0.05
CHOICES = {
    "threshold": (-3.0, -2.5, -2.0, -1.5, -1.0, -0.5),
    "usual_seconds": (10.0, 14.0),
    "short_cost": (2.0, 5.0),
    "phrase_bonus": (0.0, 0.5),
}


def boundary_targets(example: Example) -> Floats:
    """1 at the step nearest each boundary."""
    steps = nearest_steps(example, example.annotation.edges[1:-1]).astype(int)
    targets = np.zeros(len(example.piece.grid.times), np.float32)
    targets[steps] = 1
    return np.convolve(targets, [NEIGHBOUR_TARGET, 1, NEIGHBOUR_TARGET], "same").clip(0, 1)


def crops(example: Example, random: np.random.Generator) -> list[tuple[Floats, Floats]]:
    piece, found = example.piece, []
    targets = np.full((len(piece.grid.times), 2), -1, np.float32)
    targets[:, int(example.song.phrases)] = boundary_targets(example)
    rough = [roughen(piece.spectra, random) for _ in range(1 if example.song.phrases else ROUGH_COPIES)]
    for spectra in rough if example.song.phrases else [piece.spectra, *rough]:
        for steps, _ in chunks(len(targets), CHUNK_STEPS, CONTEXT_STEPS):
            features = boundary_features(
                spectra[steps], piece.bars[steps], piece.grid.times[steps], piece.grid.edges[-1]
            )
            last = max(0, len(features) - CROP_STEPS)
            for start in np.linspace(0, last, -(-len(features) // CROP_STEPS)).astype(int):
                found.append((features[start : start + CROP_STEPS], targets[steps][start : start + CROP_STEPS]))
    return found


def fit_boundary_network(examples: list[Example]) -> Any:
    random = np.random.default_rng(networks.SEED)
    features, targets = map(list, zip(*(crop for example in examples for crop in crops(example, random)), strict=True))
    return networks.fit(networks.padded(features, 0), networks.padded(targets, -1), networks.step_loss, BOUNDARIES)


def balanced(examples: list[Example]) -> Floats:
    """Weights that let the few recordings count as much as all the renderings."""
    counts = Counter(example.song.is_midi for example in examples)
    return np.array([1 / counts[example.song.is_midi] / len(counts) for example in examples])


def choose_decoding(examples: list[Example], network: Network) -> Decoding:
    """The settings with the best sum of F at 0.5 s and at 3 s. `same_label` is left for later."""
    logits = [boundary_logits(e.piece.grid, e.piece.spectra, e.piece.bars, network) for e in examples]

    def score(decoding: Decoding) -> float:
        scores = []
        for example, own in zip(examples, logits, strict=True):
            found = example.piece.grid.times[pick_boundaries(own, example.piece.grid, example.piece.bars, decoding)]
            scores.append(sum(boundary_f(example.annotation.edges[1:-1], found, window) for window in (0.5, 3)))
        return float(balanced(examples) @ scores)

    options = (dict(zip(CHOICES, values, strict=True)) for values in product(*CHOICES.values()))
    return max((Decoding(**option, same_label=0.5) for option in options), key=score)
