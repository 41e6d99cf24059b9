"""Fit the form network once for each fold, and choose how its probabilities become boundaries."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from rich.progress import track

from tonearm_segments.network import Network
from tonearm_segments.structure.boundaries import NEAR_STEPS, Decoding, confidences, pick_boundaries
from tonearm_segments.structure.form import step_probabilities
from tonearm_segments.training.augment import augment
from tonearm_segments.training.dataset import Example
from tonearm_segments.training.form_network import Ensemble, FormNetwork, fit_form_network
from tonearm_segments.training.loops import looped, over_one_vamp
from tonearm_segments.training.metrics import boundary_f, nearest_steps
from tonearm_segments.training.section_networks import keep, predict
from tonearm_segments.training.targets import Sequence, sequences
from tonearm_shared.dsp.arrays import Floats, Ints
from tonearm_shared.training.folds import grouped_folds

MEMBERS = 4
AUGMENTED_SHARE, VAMP_SHARE, LOOP_SHARE = 0.7, 0.5, 0.25  # of a recording's own share of training
NO_AUDIO_SHARE = 0.9
AUGMENTED_LOOPS = 0.7  # the rest repeat exactly, as a sequencer does
FULL_COLLECTION = 20  # songs
TUNING_SONGS = 90  # at most, of each collection
CHOICES = {"threshold": (-2.4, -2.0, -1.6, -1.2, -0.8), "usual_seconds": (10.0, 14.0)}
SHORT_COST = 4.0
EVEN_ODDS = np.geomspace(0.05, 2, 24).round(3)


@dataclass(frozen=True)
class Scored:
    """A song, by the member of the ensemble that was not fitted on it."""

    example: Example
    boundaries: Floats
    functions: Floats

    def blended(self, local: Network, share: float) -> "Scored":
        other, _ = step_probabilities(self.example.piece, None, local, 1)
        return replace(self, boundaries=self.boundaries + share * (other - self.boundaries))

    def starts(self, decoding: Decoding) -> Ints:
        return pick_boundaries(self.boundaries, self.example.piece, decoding)


def _variants(example: Example, rng: np.random.Generator) -> list[tuple[Sequence, float]]:
    """A song's sequences, each with its share of training."""

    def augmented(plain: Example) -> Example:
        return replace(plain, piece=replace(plain.piece, spectra=augment(plain.piece.spectra, rng)))

    if not example.piece.from_audio:
        return [(sequence, NO_AUDIO_SHARE) for sequence in sequences(example)]
    loops = augmented(looped(example, rng)) if rng.random() < AUGMENTED_LOOPS else looped(example, rng)
    vamp = augmented(replace(example, piece=over_one_vamp(example.piece, rng)))
    shares = (example, 1.0), (augmented(example), AUGMENTED_SHARE), (vamp, VAMP_SHARE), (loops, LOOP_SHARE)
    return [(sequence, share) for variant, share in shares for sequence in sequences(variant)]


def fit_ensemble(examples: list[Example], steps: int, seed: int, path: Path) -> list[Scored]:
    """Each member leaves out one fold, so the later stages can learn from every song as if it were new."""
    rng = np.random.default_rng(seed)
    variants = [_variants(example, rng) for example in examples]
    groups, collections = zip(*((example.song.group, example.song.collection) for example in examples), strict=True)
    strata = collections if max(Counter(collections).values()) >= FULL_COLLECTION else None
    members: list[FormNetwork] = []
    scored = []
    for fitted, held in track(grouped_folds(groups, strata, seed, MEMBERS), "Fitting"):
        inputs, shares = zip(*(variant for index in fitted for variant in variants[index]), strict=True)
        members.append(fit_form_network(list(inputs), np.array(shares), steps, seed + len(members)))
        for example in (examples[index] for index in held):
            scored.append(Scored(example, *step_probabilities(example.piece, partial(predict, members[-1]), None, 0)))
    keep(Ensemble(members), variants[0][0][0].inputs, path)
    return scored


def balanced(examples: list[Example]) -> Floats:
    """Weights that let each collection count the same, but for the smallest."""
    counts = Counter(example.song.collection for example in examples)
    weights = np.array([1 / max(FULL_COLLECTION, counts[example.song.collection]) for example in examples])
    return np.asarray(weights / weights.sum())


def _brier_scores(song: Scored, decoding: Decoding) -> list[float]:
    """The summed squared error of a song's confidences, at each of the `EVEN_ODDS`."""
    starts, truth = song.starts(decoding), nearest_steps(song.example, song.example.annotation.edges[1:-1])
    hits = (np.abs(starts[:, None] - truth) <= NEAR_STEPS // 2).any(axis=1)
    return [float(np.square(confidences(song.boundaries, starts, odds) - hits).sum()) for odds in EVEN_ODDS]


def choose_decoding(scored: list[Scored]) -> Decoding:
    """The settings with the best sum of F at 0.5 s and at 3 s. `same_label` and `local_share` are left for later."""
    songs = []
    for name in sorted({song.example.song.collection for song in scored}):
        songs += [song for song in scored if song.example.song.collection == name][:TUNING_SONGS]
    weights = balanced([song.example for song in songs])

    def score(decoding: Decoding) -> float:
        pairs = ((s.example.annotation.edges[1:-1], s.example.piece.grid.times[s.starts(decoding)]) for s in songs)
        return float(weights @ [boundary_f(*pair, 0.5) + boundary_f(*pair, 3) for pair in pairs])

    options = (dict(zip(CHOICES, values, strict=True)) for values in product(*CHOICES.values()))
    best = max(
        (Decoding(**option, short_cost=SHORT_COST, phrase_bonus=0, even_odds=1, same_label=0.5) for option in options),
        key=score,
    )
    best.even_odds = float(EVEN_ODDS[(weights @ np.array([_brier_scores(song, best) for song in songs])).argmin()])
    return best
