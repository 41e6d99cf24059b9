"""What happens to a song on its way from a film to a microphone."""

import numpy as np
from numpy.random import Generator

from tonearm_identify.matching.spectrum import RATE
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.augment import Ambience, band_pass, coloured_noise, mix, pick
from tonearm_shared.training.codecs import round_trip

MP3_BITS_PER_SECOND = 16_000


def pink_noise(length: int, rng: Generator) -> Floats:
    return coloured_noise(length, RATE, rng)


def through_mp3(samples: Floats) -> Floats:
    return round_trip(samples, RATE, "mp3", MP3_BITS_PER_SECOND)


def at_random(clean: Floats, ambience: Ambience, rng: Generator) -> Floats:
    """Any mixture of faults, from none to more than can be heard through."""
    samples, length = clean, len(clean)
    if rng.random() < 0.25:
        return through_mp3(samples) if rng.random() < 0.3 else samples
    if rng.random() < 0.15:  # the song comes in late, or stops early
        heard = np.arange(length) < rng.uniform(0.3, 0.9) * length
        samples = samples * (heard if rng.random() < 0.5 else heard[::-1])
    if rng.random() < 0.45:
        samples = ambience.in_room(samples, rng)
    if rng.random() < 0.4:
        samples = band_pass(samples, RATE, rng.uniform(80, 400), rng.uniform(2500, 4000), rng.uniform(-3, 6))
    for _ in range(rng.integers(1, 3)):
        samples = mix(
            samples, pick((pink_noise, ambience.talk, ambience.noise), rng)(length, rng), rng.uniform(-13, 20)
        )
    return through_mp3(samples) if rng.random() < 0.1 else samples
