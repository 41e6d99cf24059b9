"""Fit the networks that say which sections are alike and what each is for, on sections as the service finds them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from tonearm_segments.network import Network
from tonearm_segments.structure.boundaries import Decoding
from tonearm_segments.structure.functions import function_features, section_means
from tonearm_segments.structure.labels import group, pair_features, similarity
from tonearm_segments.training.annotations import Annotation
from tonearm_segments.training.dataset import Example
from tonearm_segments.training.fit_boundaries import Scored, balanced
from tonearm_segments.training.loops import over_one_vamp
from tonearm_segments.training.metrics import pairwise_f
from tonearm_segments.training.section_networks import any_allowed, fit_perceptron, keep, yes_or_no
from tonearm_segments.training.targets import allowed_functions
from tonearm_shared.dsp.arrays import Floats, Ints
from tonearm_shared.problems import InvalidInput

THRESHOLDS = (0.3, 0.4, 0.5, 0.6)


@dataclass(frozen=True)
class Divided:
    example: Example
    edges: Ints
    by_steps: Floats  # (sections, functions)

    @classmethod
    def of(cls, song: Scored, decoding: Decoding) -> Self:
        edges = np.array([0, *song.starts(decoding), len(song.example.piece)])
        return cls(song.example, edges, section_means(song.functions, edges))

    def similarity(self, network: Network) -> Floats:
        return similarity(self.example.piece, self.edges, self.by_steps, network)


def fit_similarity(songs: list[Divided], seed: int, path: Path) -> Network:
    """The target is the share of two sections' pairs of steps that have one label."""
    rng = np.random.default_rng(seed)
    features, targets, weights = [], [], []
    for song, weight in zip(songs, balanced([song.example for song in songs]), strict=True):
        piece, pairs = song.example.piece, np.tril_indices(len(song.by_steps), -1)
        labels = np.array(song.example.annotation.label_at(piece.middles))
        shares, sizes = (
            section_means(labels[:, None] == np.unique(labels), song.edges),
            np.diff(song.edges) / len(piece),
        )
        for version in (piece, over_one_vamp(piece, rng)) if piece.from_audio else (piece,):
            features.append(pair_features(version, song.edges, song.by_steps)[pairs])
            targets.append((shares @ shares.T)[pairs])
            weights.append(weight * np.sqrt(np.outer(sizes, sizes))[pairs] / len(sizes))
    inputs = np.concatenate(features)
    if not len(inputs):
        raise InvalidInput("No song was found to have two sections. Train on more songs, or for more --steps.")
    model = fit_perceptron(inputs, np.concatenate(targets)[:, None], np.concatenate(weights), yes_or_no, seed)
    return keep(model, inputs, path)


def choose_same_label(songs: list[Divided], network: Network) -> float:
    scores = []
    for song in songs:
        alike, times = song.similarity(network), song.example.piece.times_of(song.edges)
        found = (Annotation(times, list(map(str, group(alike, threshold)))) for threshold in THRESHOLDS)
        scores.append([pairwise_f(song.example.annotation, each) for each in found])
    return THRESHOLDS[int((balanced([song.example for song in songs]) @ np.array(scores)).argmax())]


def fit_functions(songs: list[Divided], alike: Network, same_label: float, seed: int, path: Path) -> None:
    """Every step is an example, with the features of the section that it was put in."""
    features, targets, weights = [], [], []
    for song, weight in zip(songs, balanced([song.example for song in songs]), strict=True):
        piece, groups = song.example.piece, group(song.similarity(alike), same_label)
        features.append(function_features(piece, song.edges, groups, song.by_steps).repeat(np.diff(song.edges), axis=0))
        targets.append(allowed_functions(song.example))
        weights.append(np.full(len(piece), weight / len(piece)))
    inputs, allowed = np.concatenate(features), np.concatenate(targets).astype(np.float32)
    keep(fit_perceptron(inputs, allowed, np.concatenate(weights), any_allowed, seed), features[0], path)
