"""Section boundaries: a network's score for every beat, and the best set of them given how long sections run."""

import numpy as np
from pydantic import BaseModel

from tonearm_segments.arrays import Floats, Ints
from tonearm_segments.grid import BeatSpectra, Grid
from tonearm_segments.network import Network
from tonearm_segments.rhythm.bars import Bars
from tonearm_segments.sequences import chunks
from tonearm_segments.structure.novelty import boundary_features

CHUNK_STEPS, CONTEXT_STEPS = 896, 128  # a song is one chunk; in a mix, repeats are sought some minutes around
CANDIDATE_MARGIN = 2.5  # nats below the threshold, past what any length bonus could make up
SHORTEST_SECONDS = 3.0
PHRASE_BARS = 4


class Decoding(BaseModel):
    """Chosen on validation songs."""

    threshold: float  # the logit that a boundary must make up
    usual_seconds: float  # shorter sections are penalised
    short_cost: float  # nats, at 1/e of that length
    phrase_bonus: float  # nats, for a section of whole four-bar phrases
    same_label: float  # the probability at which two sections share a letter


def boundary_logits(grid: Grid, spectra: BeatSpectra, bars: Bars, network: Network) -> Floats:
    """The network is fully convolutional, so one pass scores every beat of a chunk."""
    parts = []
    for steps, core in chunks(len(grid.times), CHUNK_STEPS, CONTEXT_STEPS):
        features = boundary_features(spectra[steps], bars[steps], grid.times[steps], grid.edges[-1])
        parts.append(network(features)[core, 0])
    return np.concatenate(parts)


def pick_boundaries(logits: Floats, grid: Grid, bars: Bars, decoding: Decoding) -> Ints:
    """The steps at which sections start, the first aside, by dynamic programming over the likely ones."""
    duration = grid.edges[-1]
    inside = (grid.times >= SHORTEST_SECONDS) & (grid.times <= duration - SHORTEST_SECONDS)
    steps = np.flatnonzero(inside & (logits > decoding.threshold - CANDIDATE_MARGIN))
    # Node 0 is the start of the recording.
    times = np.append(0, grid.times[steps])
    phrases = np.append(0, np.where(bars.is_triple[steps], 3, 4) * PHRASE_BARS)
    best, previous = np.zeros(len(times)), np.zeros(len(times), int)
    for node, step in enumerate(steps, 1):
        seconds = times[node] - times[1:node]
        prior = -decoding.short_cost * np.minimum(0, np.log(seconds / decoding.usual_seconds)) ** 2
        beats = step - steps[: node - 1]
        prior += decoding.phrase_bonus * ((beats % phrases[node] == 0) & (beats <= 4 * phrases[node]))
        options = np.append(0, np.where(seconds < SHORTEST_SECONDS, -np.inf, best[1:node] + prior))
        previous[node], best[node] = options.argmax(), options.max() + logits[step] - decoding.threshold
    chosen, node = [], int(best.argmax())
    while node:
        chosen.append(steps[node - 1])
        node = int(previous[node])
    return np.array(chosen[::-1], int)
