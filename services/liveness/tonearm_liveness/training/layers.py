"""Ready-made layers to lay over music: crowds, and decoys that are treated in just the same way."""

from collections.abc import Sequence

import numpy as np
import soxr
from numpy.random import Generator

from tonearm_liveness.features import RATE, STEP, Array
from tonearm_liveness.training import synthesis
from tonearm_liveness.training.sounds import Sounds
from tonearm_liveness.training.synthesis import gain, log_uniform, unit

SCENE_STEPS = 16
SCENE = SCENE_STEPS * STEP  # samples
CROSSFADE = RATE // 10  # samples


def pick(rng: Generator, sounds: Sequence[Array]) -> Array:
    return sounds[int(rng.integers(len(sounds)))]


def at_speed(sound: Array, speed: float) -> Array:
    return np.asarray(soxr.resample(sound, round(RATE * speed, -1), RATE, "MQ"))


def looped(sound: Array, length: int, start: int = 0) -> Array:
    """`length` samples of a sound that repeats with no click."""
    fade = np.sqrt(np.linspace(0, 1, min(CROSSFADE, len(sound) // 3), dtype=np.float32))
    loop = sound[: -len(fade)].copy()
    loop[: len(fade)] = loop[: len(fade)] * fade + sound[-len(fade) :] * fade[::-1]
    return unit(np.resize(np.roll(loop, -start), length))


def stretch_of(rng: Generator, sound: Array) -> Array:
    return looped(at_speed(sound, log_uniform(rng, 0.85, 1.3)), SCENE, int(rng.integers(len(sound))))


def placed(rng: Generator, sound: Array, sounds: Sounds, reverberant: float) -> Array:
    """The sound in some room, through some microphone, swelling and ebbing."""
    if rng.random() < reverberant:
        sound = synthesis.reverberate(sound, pick(rng, sounds.rooms), rng.uniform(-8, 10))
    swell = 10 ** (synthesis.wander(rng, SCENE, 3) * rng.uniform(0, 2.5) / 20)
    return synthesis.equalise(rng, sound * swell, spread_db=4)


def crowd_layers(rng: Generator, sounds: Sounds, count: int) -> list[Array]:
    """Blends of recorded crowds and synthetic applause, cheers and murmur."""
    shouts = synthesis.shouts(rng, 200)
    talk = [at_speed(pick(rng, sounds.speech), log_uniform(rng, 0.85, 1.5)) for _ in range(20)]
    # A long recording has more to teach than a short one, but not in proportion.
    weights = np.sqrt([len(crowd) for crowd in sounds.crowds])

    def ingredient() -> Array:
        kind = rng.random()
        if kind < 0.62:
            return stretch_of(rng, sounds.crowds[rng.choice(len(weights), p=weights / weights.sum())])
        if kind < 0.82:
            return synthesis.applause(rng, SCENE)
        voices = synthesis.throng(rng, shouts if kind < 0.96 else talk, SCENE)
        return synthesis.reverberate(voices, pick(rng, sounds.rooms), 10)

    def blend() -> Array:
        return unit(np.sum([ingredient() * gain(rng.uniform(-9, 0)) for _ in range(rng.integers(1, 4))], axis=0))

    return [placed(rng, blend(), sounds, reverberant=0.4) for _ in range(count)]


def applause_layers(rng: Generator, sounds: Sounds, count: int) -> list[Array]:
    """Clapping alone, in more variety than the few recordings of it have: near and far, bright and dull."""

    def clapping() -> Array:
        recorded = sounds.applause and rng.random() < 0.4
        sound = pick(rng, sounds.applause) if recorded else synthesis.applause(rng, SCENE // 2)
        return looped(at_speed(sound, log_uniform(rng, 0.6, 1.5)), SCENE, int(rng.integers(len(sound))))

    def layer() -> Array:
        sound = clapping()
        if rng.random() < 0.4:
            sound = unit(sound + clapping() * gain(rng.uniform(-9, 0)))
        if rng.random() < 0.6:
            sound = synthesis.reverberate(sound, pick(rng, sounds.rooms), rng.uniform(-6, 12))
        if rng.random() < 0.3:
            sound = unit(np.tanh(sound * rng.uniform(0.3, 1.5)))
        if rng.random() < 0.35:
            cutoff = 1000 * int(rng.integers(6, 14))
            sound = np.resize(soxr.resample(soxr.resample(sound, RATE, cutoff), cutoff, RATE), SCENE)
        return placed(rng, sound, sounds, reverberant=0)

    return [layer() for _ in range(count)]


def decoy_layers(rng: Generator, sounds: Sounds, count: int) -> list[Array]:
    """Rain, cymbals, claps on the beat, hiss, sweeps, drones, one voice, or more music: no audience."""

    def decoy() -> Array:
        kind = rng.random()
        if kind < 0.4:
            return stretch_of(rng, pick(rng, sounds.noises))
        if kind < 0.55:
            hit = pick(rng, sounds.hits) if sounds.hits and rng.random() < 0.6 else synthesis.clap(rng)
            return synthesis.on_the_beat(rng, hit, SCENE)
        if kind < 0.62:
            return stretch_of(rng, pick(rng, sounds.speech))
        if kind < 0.67:
            return synthesis.drone(rng, SCENE)
        return stretch_of(rng, pick(rng, sounds.music))

    # Hiss is left uncoloured: under a random equaliser it would be a distant crowd's roar.
    hiss = [make(rng, SCENE) for make in (synthesis.coloured_noise, synthesis.sweep) for _ in range(count // 10)]
    return hiss + [placed(rng, decoy(), sounds, reverberant=0.3) for _ in range(count - len(hiss))]
