"""Fit the networks that say which sections are alike and what each is for, on sections as the service finds them."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from tonearm_segments.network import Network
from tonearm_segments.structure.boundaries import Decoding, pick_boundaries
from tonearm_segments.structure.functions import FUNCTIONS, function_features
from tonearm_segments.structure.labels import group, pair_features, similarity
from tonearm_segments.structure.probabilities import boundary_probabilities
from tonearm_segments.training import fit
from tonearm_segments.training.annotations import Annotation, function_of
from tonearm_segments.training.augment import augment
from tonearm_segments.training.dataset import Example
from tonearm_segments.training.fit import Recipe
from tonearm_segments.training.fit_boundaries import balanced
from tonearm_segments.training.metrics import pairwise_f
from tonearm_shared.dsp.arrays import Ints

SIMILARITY = Recipe(width=12, learning_rate=1e-2, epochs=20, batch=128)
FUNCTION = Recipe(width=24, dilations=(1,), outputs=len(FUNCTIONS), dropout=0.15, weight_decay=0.2, epochs=60, batch=8)
THRESHOLDS = np.arange(0.1, 0.75, 0.05).round(2)


@dataclass(frozen=True)
class Divided:
    example: Example
    edges: Ints

    @classmethod
    def of(cls, example: Example, network: Network, decoding: Decoding) -> "Divided":
        grid, bars = example.piece.grid, example.piece.bars
        starts = pick_boundaries(boundary_probabilities(example.piece, network), grid, bars, decoding)
        return cls(example, np.array([0, *starts, len(grid.times)]))

    def true_labels(self) -> list[str]:
        """The annotated label that fills most of each section."""
        labels = self.example.annotation.label_at(self.example.piece.grid.times)
        return [Counter(labels[start:stop]).most_common(1)[0][0] for start, stop in pairwise(self.edges)]

    def labelled(self, groups: list[int]) -> Annotation:
        return Annotation(np.append(0, self.example.piece.grid.edges[self.edges[1:]]), list(map(str, groups)))


def fit_similarity_network(songs: list[Divided]) -> Any:
    random, features, targets = np.random.default_rng(fit.SEED), [], []
    for song in songs:
        pairs, labels = np.tril_indices(len(song.edges) - 1, -1), np.array(song.true_labels())
        features.append(pair_features(augment(song.example.piece.spectra, random), song.edges)[pairs])
        targets.append(labels[pairs[0]] == labels[pairs[1]])
    inputs = np.concatenate(features)[:, None]
    return fit.fit(inputs, np.concatenate(targets)[:, None, None], fit.step_loss, SIMILARITY)


def choose_same_label(songs: list[Divided], network: Network) -> float:
    scores = []
    for song in songs:
        rows = similarity(song.example.piece.spectra, song.edges, network)
        scores.append([pairwise_f(song.example.annotation, song.labelled(group(rows, t))) for t in THRESHOLDS])
    return float(THRESHOLDS[(balanced([song.example for song in songs]) @ np.array(scores)).argmax()])


def fit_function_network(songs: list[Divided], alike: Network, same_label: float) -> Any | None:
    """None if no annotation names a chorus: letters alone say nothing of function."""
    random, features, targets = np.random.default_rng(fit.SEED), [], []
    for song in songs:
        functions = [function_of(label) for label in song.true_labels()]
        if "chorus" in functions:
            spectra = augment(song.example.piece.spectra, random)
            groups = group(similarity(spectra, song.edges, alike), same_label)
            features.append(function_features(song.example.piece.grid, spectra, song.edges, groups))
            targets.append(np.array([[name == function for name in FUNCTIONS] for function in functions], np.float32))
    if not features:
        return None
    return fit.fit(fit.padded(features, 0), fit.padded(targets, 0), fit.class_loss, FUNCTION)
