"""Boundaries by a network that sees only the bars around a step, with repeats and plain novelty blended in after.

A model of format 1 has no other, and a later one may mix it in: it leans less on bars and on the forms of pop songs.
"""

import numpy as np
from scipy.special import expit

from tonearm_segments.network import Network
from tonearm_segments.structure.boundaries import logit
from tonearm_segments.structure.features import FormFeatures
from tonearm_segments.structure.foote import foote_novelty, mfcc_and_chroma
from tonearm_segments.structure.novelty import pace, standardise
from tonearm_segments.structure.similarity import repeats
from tonearm_shared.dsp.arrays import Floats

REPEATS_SHARE = 0.35  # of a step's probability, the most that its repeats decide
NOVELTY_WEIGHT = 0.25  # nats for each standard deviation


def local_probabilities(piece: FormFeatures, novelty: Floats, network: Network) -> Floats:
    meter = [2 * expit(piece.bars.logits) - 1, 2.0 * piece.bars.is_downbeat, piece.bars.is_triple, pace(piece)]
    own = expit(network(np.column_stack([novelty, *meter]))[:, 0])
    similarity = repeats(piece.passages, nearest=24, apart=8)
    usual = max(0.0, float(np.median(similarity.max(axis=1)))) + 0.02
    weights = np.square(np.maximum(0, 2 * similarity / usual - 1))
    totals = weights.sum(axis=1)
    share = REPEATS_SHARE * np.minimum(totals, 1)
    shared = (1 - share) * own + share * (weights @ own) / (totals + 1e-6)
    foote = standardise([np.sqrt(foote_novelty(mfcc_and_chroma(piece.spectra)))])[:, 0]
    return np.asarray(expit(logit(shared) + NOVELTY_WEIGHT * (foote - 1)))
