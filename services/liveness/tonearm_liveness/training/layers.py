"""Ready-made layers to lay over music: crowds, and decoys that are treated in just the same way."""

import numpy as np
from numpy.random import Generator

from tonearm_liveness.features import RATE, WINDOW
from tonearm_liveness.training import synthesis
from tonearm_liveness.training.synthesis import log_uniform
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.augment import (
    Ambience,
    at_speed,
    band_pass,
    coloured_noise,
    equalise,
    gain,
    looped,
    mix,
    normalise,
    pick,
)

BLOCK = RATE // 10  # samples


def sounding_part(sound: Floats) -> Floats:
    """The sound without the ends at which it is 12 dB or more below its usual level."""
    power = np.square(sound[: len(sound) // BLOCK * BLOCK]).reshape(-1, BLOCK).mean(axis=1)
    loud = np.flatnonzero(power > power.mean() / 16)
    return normalise(sound[loud[0] * BLOCK : (loud[-1] + 1) * BLOCK])


def stretch_of(rng: Generator, sound: Floats) -> Floats:
    excerpt = np.roll(sound, rng.integers(len(sound)))[: 2 * WINDOW] if len(sound) > 2 * WINDOW else sound
    return normalise(looped(at_speed(excerpt, log_uniform(rng, 0.75, 1.3)), WINDOW, int(rng.integers(WINDOW))))


def placed(rng: Generator, sound: Floats, ambience: Ambience) -> Floats:
    """The sound in some room, through some microphone, swelling and ebbing."""
    if rng.random() < 0.4:
        sound = mix(sound, ambience.in_room(sound, rng), rng.uniform(-10, 8))
    if rng.random() < 0.15:
        sound = band_pass(sound, RATE, 0, rng.uniform(3500, 7000))
    swell = 10 ** (synthesis.wander(rng, WINDOW, 3) * rng.uniform(0, 2.5) / 20)
    return normalise(equalise(sound * swell, RATE, rng))


def crowd_layers(rng: Generator, ambience: Ambience, count: int) -> list[Floats]:
    """Blends of recorded crowds, and of synthetic applause and cheers."""
    crowds, shouts = list(map(sounding_part, ambience.crowds.values())), [synthesis.shout(rng) for _ in range(100)]

    def ingredient() -> Floats:
        kind = rng.random()
        if kind < 0.8:
            return stretch_of(rng, pick(crowds, rng))
        dry = synthesis.applause(rng, WINDOW) if kind < 0.92 else synthesis.throng(rng, shouts, WINDOW)
        return normalise(mix(dry, ambience.in_room(dry, rng), rng.uniform(-10, 3)))

    def blend() -> Floats:
        return np.asarray(sum(ingredient() * gain(rng.uniform(-9, 0)) for _ in range(rng.integers(1, 3))))

    return [placed(rng, blend(), ambience) for _ in range(count)]


def decoy_layers(rng: Generator, ambience: Ambience, count: int) -> list[Floats]:
    """Rain and other noises, claps on the beat, one voice, hiss, sweeps and drones: no audience."""

    def decoy() -> Floats:
        kind = rng.random()
        if kind < 0.1:  # left uncoloured: under a random equaliser, hiss would be a distant crowd's roar
            return normalise(coloured_noise(WINDOW, RATE, rng, rng.uniform(-6, 1)))
        if kind < 0.22:
            return synthesis.sweep(rng, WINDOW)
        if kind < 0.7:
            sound = stretch_of(rng, pick(list(ambience.noises.values()), rng))
        elif kind < 0.85:
            sound = synthesis.on_the_beat(rng, synthesis.clap(rng), WINDOW)
        else:
            sound = ambience.talk(WINDOW, rng) if kind < 0.95 else synthesis.drone(rng, WINDOW)
        return placed(rng, sound, ambience)

    return [decoy() for _ in range(count)]
