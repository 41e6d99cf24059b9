"""Windows of each clip as it was recorded, and as other microphones, rooms and background sounds would leave it."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from tonearm_shared.dsp.arrays import Floats, Ints
from tonearm_shared.music.features import RATE, WINDOW_SAMPLES, extract
from tonearm_shared.music.training.sources import Clip
from tonearm_shared.music.training.synthesis import any_noise
from tonearm_shared.training import augment

# Augmented windows for each clip. There are few recordings of speech and noise, so each is varied more.
VARIANTS = {"music": 6, "speech": 40, "noise": 20}


@dataclass(frozen=True)
class Windows:
    features: Floats
    targets: Floats  # (windows, 2): whether music is present, and speech
    clips: Ints  # (windows, 2): the clip, and the one mixed into it or else the same again
    augmented: Ints


def make_windows(clips: list[Clip], folds: Ints, rooms: list[Floats], rng: Generator) -> Windows:
    """Clips are mixed only within a fold, so that nothing held out is heard in training."""
    kinds = np.array([clip.kind for clip in clips])
    rows = []
    for index, clip in enumerate(clips):
        for start in range(0, max(1, len(clip.samples) - WINDOW_SAMPLES * 9 // 10), WINDOW_SAMPLES):
            rows.append((extract(_centred(clip.samples[start : start + WINDOW_SAMPLES])), index, index, False))
        for _ in range(VARIANTS[clip.kind] // (2 if clip.source == "synthetic" else 1)):
            window, other = _excerpt(clip, rng), index
            kind, decibels = _background(clip.kind, rng)
            if len(others := np.flatnonzero((kinds == kind) & (folds == folds[index]))):
                other = rng.choice(others)
                window = window + _excerpt(clips[other], rng) * augment.gain(decibels)
            rows.append((extract(_degrade(window, rooms, rng)), index, other, True))
    features, first, second, augmented = map(np.array, zip(*rows, strict=True))
    pairs = np.stack([first, second], axis=1)
    targets = np.stack([(kinds[pairs] == kind).any(axis=1) for kind in ("music", "speech")], axis=1)
    return Windows(features, targets.astype(np.float32), pairs, augmented)


def _background(kind: str, rng: Generator) -> tuple[str | None, float]:
    """The kind of sound to mix in, if any, and by how many dB it is louder than the clip."""
    draw = rng.random()
    if kind == "music" and draw < 0.3:
        return "speech", rng.uniform(-3, 14)
    if kind == "speech" and draw > 0.9:
        return "speech", rng.uniform(-15, 0)
    return ("noise", rng.uniform(-25, -3 if kind == "music" else 0)) if draw < 0.45 else (None, 0)


def _centred(samples: Floats) -> Floats:
    missing = WINDOW_SAMPLES - len(samples)
    return np.pad(samples, (missing // 2, missing - missing // 2))


def _excerpt(clip: Clip, rng: Generator) -> Floats:
    """At unit level, and another speed and pitch."""
    speed = 2 ** (rng.uniform(-0.3, 0.3) * (2 if clip.kind == "noise" else 1))
    length = int(WINDOW_SAMPLES * speed)
    start = rng.integers(max(1, len(clip.samples) - length))
    samples = augment.at_speed(np.array(clip.samples[start : start + length]), speed)[:WINDOW_SAMPLES]
    return _centred(augment.normalise(samples))


def _degrade(window: Floats, rooms: list[Floats], rng: Generator) -> Floats:
    window = augment.equalise(window, RATE, rng)
    if rng.random() < 0.15:  # a telephone or a small loudspeaker
        window = augment.band_pass(window, RATE, rng.uniform(100, 350), rng.uniform(2800, 4000))
    if rooms and rng.random() < 0.35:
        window = augment.mix(window, augment.reverberate(window, augment.pick(rooms, rng)), rng.uniform(-1, 20))
    if rng.random() < 0.15:
        window = np.tanh(augment.normalise(window) * rng.uniform(0.3, 1.5))
    if rng.random() < 0.3:
        window = augment.mix(window, any_noise(rng, WINDOW_SAMPLES), rng.uniform(16, 50))
    if rng.random() < 0.1:  # a short recording, or the edge of a silence
        kept = _centred(np.ones(rng.integers(WINDOW_SAMPLES // 2, WINDOW_SAMPLES), np.float32))
        window = window * np.roll(kept, rng.integers(WINDOW_SAMPLES // 4))
    return window.astype(np.float32)
