"""A real track as it might also have been released."""

import numpy as np

from tonearm_liveness.features import RATE
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.augment import equalise, gain
from tonearm_shared.training.codecs import random_round_trip, round_trip

REMASTER_SPREAD_DB = 2
OVATION_SECONDS, OVATION_DB = (2, 7.5), (-24, -2)


def remastered(samples: Floats, rng: np.random.Generator) -> Floats:
    coloured = equalise(samples.astype(np.float32), RATE, rng, REMASTER_SPREAD_DB)
    # The labelled clips are all Opus, so that is the codec that would give them away.
    return round_trip(coloured, RATE, "opus", 24_000) if rng.random() < 0.6 else random_round_trip(coloured, RATE, rng)


def dubbed(samples: Floats, crowd: Floats, rng: np.random.Generator) -> Floats:
    """A whole track with an audience before or after it: short or long, faint or loud, and partly under the music."""
    length = int(rng.uniform(*OVATION_SECONDS) * RATE)
    ovation = crowd[:length] * np.sqrt(np.hanning(length)) * gain(rng.uniform(*OVATION_DB))
    first, last = np.flatnonzero(np.abs(samples) > gain(OVATION_DB[0]))[[0, -1]]
    track, overlap = np.pad(samples[first:last].astype(np.float32), length), int(rng.random() * length)
    start = overlap if rng.random() < 0.35 else len(track) - length - overlap
    track[start : start + length] += ovation
    return track
