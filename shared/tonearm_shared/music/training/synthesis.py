"""Made-up sounds of the kinds that no corpus holds: drum machines, metronomes, plain synthesizers, hum and hiss."""

import numpy as np
from numpy.random import Generator

from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.music.features import RATE
from tonearm_shared.training.augment import coloured_noise, normalise

SECONDS = 9
TIME = np.arange(SECONDS * RATE, dtype=np.float32) / RATE
CHORDS = ((0, 4, 7), (0, 3, 7), (0, 4, 7, 11), (0, 3, 7, 10), (0, 7, 16), (0, 7, 12, 15))
SCALE = (0, 2, 4, 5, 7, 9, 11, 12)


def any_noise(rng: Generator, length: int = len(TIME)) -> Floats:
    """From blue through white and pink to brown, at unit level."""
    return normalise(coloured_noise(length, RATE, rng, rng.uniform(-8, 2)))


def hiss(rng: Generator) -> Floats:
    """Steady, or swelling like surf."""
    swell = np.interp(TIME, np.linspace(0, SECONDS, 7), rng.uniform(0.05, 1, 7)) if rng.random() < 0.5 else 1
    return any_noise(rng) * swell


def hum(rng: Generator) -> Floats:
    """Mains, a motor or a test tone: one pitch that never changes."""
    hz = rng.choice([50, 60, 100, 120, rng.uniform(30, 130)])
    harmonics = np.arange(1, rng.choice([2, 4, 6, 10, 26]))
    if rng.random() < 0.15:
        hz, harmonics = rng.uniform(100, 2000), harmonics[:1]
    gains = rng.uniform(0.05, 1, len(harmonics)) * harmonics ** -rng.uniform(0, 1.5)
    tone = gains.astype(np.float32) @ np.sin(np.outer(2 * np.pi * hz * harmonics, TIME).astype(np.float32))
    return np.asarray(tone / tone.std() + any_noise(rng) * 10 ** rng.uniform(-4, -0.3))


def _hit(rng: Generator) -> Floats:
    """A kick, a snare, a hat, a beep or a bare impulse."""
    time = TIME[: RATE // 3]
    noise = rng.standard_normal(len(time))
    sweep = np.sin(2 * np.pi * (rng.uniform(40, 120) * time + rng.uniform(0, 5) * (1 - np.exp(-35 * time))))
    beep = np.sin(2 * np.pi * rng.uniform(300, 2500) * time)
    sounds = (sweep, noise / 2 + beep * rng.uniform(0, 0.4), np.diff(noise, prepend=0) / 4, beep, time == 0)
    decay = np.exp(-time * 10 ** rng.uniform(1, 2.5)) if rng.random() < 0.8 else time < rng.uniform(0.005, 0.1)
    return np.asarray(sounds[rng.integers(len(sounds))] * decay)


def _add(mix: Floats, sound: Floats, seconds: float) -> None:
    target = mix[round(seconds * RATE) :][: len(sound)]
    target += sound[: len(target)]


def drums(rng: Generator, beat: float | None = None) -> Floats:
    """A metronome, or a pattern of sixteenths on up to four drums."""
    beat = beat or 60 / rng.uniform(45, 210)
    mix = np.zeros_like(TIME)
    for part in range(rng.choice([1, 1, 2, 3, 4])):
        sound = _hit(rng) * rng.uniform(0.3, 1)
        pattern = np.arange(16) % rng.choice([2, 4, 8]) == 0 if rng.random() < 0.5 else rng.random(16) < 0.25
        pattern = pattern if part else np.arange(16) % 4 == 0
        for step in np.flatnonzero(np.resize(pattern, int(4 * SECONDS / beat))):
            _add(mix, sound, step * beat / 4)
    return mix


def synthesizer(rng: Generator, beat: float | None = None) -> Floats:
    """A tune or chords, plucked or held."""
    chordal = rng.random() < 0.6
    seconds = (beat or 60 / rng.uniform(60, 180)) * rng.choice([1, 2, 4, 8, 16] if chordal else [0.25, 0.5, 1, 2])
    time = TIME[: round(seconds * RATE)]
    shape = np.exp(-time * rng.choice([0, 0.5, 3, 8])) * np.clip(np.minimum(time, time[-1] - time) * 200, 0, 1)
    tonic, harmonics, slope = rng.uniform(45, 72), rng.choice([1, 3, 6]), rng.uniform(1, 2)
    mix = np.zeros_like(TIME)
    for start in np.arange(0, SECONDS, seconds):
        notes = tonic + rng.choice(SCALE) + np.array(CHORDS[rng.integers(len(CHORDS))] if chordal else [0])
        for harmonic in range(1, harmonics + 1):
            for hz in 440 * 2 ** ((notes - 69) / 12) * harmonic:
                if hz < RATE / 2:
                    _add(mix, np.sin(float(2 * np.pi * hz) * time) * shape / harmonic**slope, start)
    return mix


def groove(rng: Generator) -> Floats:
    beat = 60 / rng.uniform(60, 190)
    return drums(rng, beat) + synthesizer(rng, beat) * 10 ** rng.uniform(-1.7, -0.3)
