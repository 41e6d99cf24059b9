"""Fit the boundary network, and choose how its scores become boundaries."""

from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from tonearm_segments.network import Network
from tonearm_segments.spectra.beatwise import BeatSpectra
from tonearm_segments.structure.boundaries import NEAR_STEPS, Decoding, confidences, pick_boundaries
from tonearm_segments.structure.novelty import boundary_features
from tonearm_segments.structure.probabilities import CHUNK_STEPS, CONTEXT_STEPS, boundary_probabilities
from tonearm_segments.training import fit
from tonearm_segments.training.augment import augment
from tonearm_segments.training.dataset import Example
from tonearm_segments.training.fit import Recipe
from tonearm_segments.training.loops import looped
from tonearm_segments.training.metrics import boundary_f, nearest_steps
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.dsp.chunks import chunks

# It sees 63 beats on each side, and so the boundaries eight bars away.
BOUNDARIES = Recipe(width=40, dilations=(1, 2, 4, 8, 16, 32), dropout=0.25, weight_decay=0.1, epochs=18, batch=16)
CROP_STEPS = 192
NEIGHBOUR_TARGET = 0.05
ROUGH_LOOPS = 0.7  # the rest repeat exactly, as a sequencer does
CHOICES = {
    "threshold": (-2.3, -2.0, -1.7, -1.4, -1.1),
    "usual_seconds": (12.0, 15.0),
    "short_cost": (2.0, 4.0),
    "phrase_bonus": (0.0, 0.3),
}
EVEN_ODDS = np.geomspace(0.05, 2, 24).round(3)


def boundary_targets(example: Example) -> Floats:
    """1 at the step nearest each boundary."""
    steps = nearest_steps(example, example.annotation.edges[1:-1]).astype(int)
    targets = np.zeros(len(example.piece.grid.times), np.float32)
    targets[steps] = 1
    return np.convolve(targets, [NEIGHBOUR_TARGET, 1, NEIGHBOUR_TARGET], "same").clip(0, 1)


def crops(example: Example, spectra: BeatSpectra) -> Iterator[tuple[Floats, Floats]]:
    grid, bars = example.piece.grid, example.piece.bars
    targets = boundary_targets(example)[:, None]
    for steps, _ in chunks(len(targets), CHUNK_STEPS, CONTEXT_STEPS):
        features = boundary_features(spectra[steps], bars[steps], grid.times[steps], grid.edges[-1])
        last = max(0, len(features) - CROP_STEPS)
        for start in np.linspace(0, last, -(-len(features) // CROP_STEPS)).astype(int):
            yield features[start : start + CROP_STEPS], targets[steps][start : start + CROP_STEPS]


def training_set(examples: list[Example]) -> tuple[Floats, Floats]:
    random = np.random.default_rng(fit.SEED)
    found: list[tuple[Floats, Floats]] = []
    for example in examples:
        loops = looped(example, random)
        found += crops(example, example.piece.spectra)
        found += crops(example, augment(example.piece.spectra, random))
        found += crops(
            loops, augment(loops.piece.spectra, random) if random.random() < ROUGH_LOOPS else loops.piece.spectra
        )
    features, targets = map(list, zip(*found, strict=True))
    return fit.padded(features, 0), fit.padded(targets, -1)


def fit_boundary_network(examples: list[Example]) -> Any:
    return fit.fit(*training_set(examples), fit.step_loss, BOUNDARIES)


def balanced(examples: list[Example]) -> Floats:
    """Weights that let the few recordings count as much as all the renderings."""
    counts = Counter(example.song.is_midi for example in examples)
    return np.array([1 / counts[example.song.is_midi] / len(counts) for example in examples])


def brier_scores(example: Example, probabilities: Floats, decoding: Decoding) -> list[float]:
    """The summed squared error of a song's confidences, at each of the `EVEN_ODDS`."""
    starts = pick_boundaries(probabilities, example.piece.grid, example.piece.bars, decoding)
    truth = nearest_steps(example, example.annotation.edges[1:-1])
    hits = (np.abs(starts[:, None] - truth) <= NEAR_STEPS // 2).any(axis=1)
    return [float(np.square(confidences(probabilities, starts, odds) - hits).sum()) for odds in EVEN_ODDS]


def choose_decoding(examples: list[Example], network: Network) -> Decoding:
    """The settings with the best sum of F at 0.5 s and at 3 s. `same_label` is left for later."""
    probabilities = [boundary_probabilities(example.piece, network) for example in examples]

    def score(decoding: Decoding) -> float:
        scores = []
        for example, own in zip(examples, probabilities, strict=True):
            found = example.piece.grid.times[pick_boundaries(own, example.piece.grid, example.piece.bars, decoding)]
            scores.append(sum(boundary_f(example.annotation.edges[1:-1], found, window) for window in (0.5, 3)))
        return float(balanced(examples) @ scores)

    options = (dict(zip(CHOICES, values, strict=True)) for values in product(*CHOICES.values()))
    best = max((Decoding(**option, even_odds=1, same_label=0.5) for option in options), key=score)
    errors = [brier_scores(example, own, best) for example, own in zip(examples, probabilities, strict=True)]
    best.even_odds = float(EVEN_ODDS[(balanced(examples) @ np.array(errors)).argmin()])
    return best
