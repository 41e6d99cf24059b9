"""Section boundaries: the best set of beats, given each one's probability and how long sections run."""

from typing import Self

import numpy as np
from pydantic import BaseModel
from scipy.ndimage import convolve1d, maximum_filter1d

from tonearm_segments.model import Model
from tonearm_segments.structure.features import FormFeatures
from tonearm_shared.dsp.arrays import Floats, Ints

NEAR_STEPS = 9  # a beat and the four on each side
CANDIDATE_MARGIN = 2.5  # nats below the threshold, past what any length bonus could make up
SHORTEST_SECONDS = 3.0
PHRASE_BARS = 4


class Decoding(BaseModel):
    """Chosen on songs that the network was not fitted on."""

    threshold: float  # the logit that a boundary must make up
    usual_seconds: float  # shorter sections are penalised
    short_cost: float  # nats, at 1/e of that length
    phrase_bonus: float  # nats, for a section of whole four-bar phrases
    even_odds: float  # the sum of probabilities around a boundary that make it as likely true as not
    same_label: float  # the probability at which two sections share a letter
    local_share: float = 1  # of a boundary's probability that the local network gives; all of it in format 1

    @classmethod
    def of(cls, model: Model) -> Self:
        return cls.model_validate(model.decoding)


def logit(probabilities: Floats) -> Floats:
    """Finite at 0 and 1."""
    return np.log((probabilities + 1e-6) / (1 - probabilities + 1e-6))


def nearby(probabilities: Floats) -> Floats:
    """The sum of the probabilities within four steps of each."""
    return np.asarray(convolve1d(probabilities, np.ones(NEAR_STEPS), mode="constant"))


def confidences(probabilities: Floats, starts: Ints, even_odds: float) -> Floats:
    """For each boundary, the probability that a true one lies within four steps."""
    sums = nearby(probabilities)[starts]
    return sums / (sums + even_odds)


def pick_boundaries(probabilities: Floats, piece: FormFeatures, decoding: Decoding) -> Ints:
    """The steps at which sections start, the first aside, by dynamic programming over the likely ones."""
    # A boundary is worth as much for being near a true one as for being on it; the likeliest beat takes that credit.
    credit = (
        np.minimum(0.99, nearby(probabilities)) * probabilities / (maximum_filter1d(probabilities, NEAR_STEPS) + 1e-6)
    )
    logits = logit((probabilities + credit) / 2)
    grid, bars, duration = piece.grid, piece.bars, piece.duration
    inside = (grid.times >= SHORTEST_SECONDS) & (grid.times <= duration - SHORTEST_SECONDS)
    steps = np.flatnonzero(inside & (logits > decoding.threshold - CANDIDATE_MARGIN))
    # Node 0 is the start of the recording.
    times = np.append(0, grid.times[steps])
    phrases = np.append(0, np.where(bars.is_triple[steps], 3, 4) * PHRASE_BARS)
    best, previous = np.zeros(len(times)), np.zeros(len(times), int)
    for node, step in enumerate(steps, 1):
        seconds = times[node] - times[1:node]
        prior = -decoding.short_cost * np.minimum(0, np.log(seconds / decoding.usual_seconds)) ** 2
        if decoding.phrase_bonus:
            beats = step - steps[: node - 1]
            prior += decoding.phrase_bonus * ((beats % phrases[node] == 0) & (beats <= 4 * phrases[node]))
        prior[seconds < SHORTEST_SECONDS] = -np.inf
        options = best[:node].copy()
        options[1:] += prior
        previous[node] = options.argmax()
        best[node] = options[previous[node]] + logits[step] - decoding.threshold
    chosen, node = [], int(best.argmax())
    while node:
        chosen.append(steps[node - 1])
        node = int(previous[node])
    return np.array(chosen[::-1], int)
