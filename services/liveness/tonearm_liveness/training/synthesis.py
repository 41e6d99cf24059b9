"""Synthetic crowds, and synthetic sounds that are easily mistaken for them."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy import signal

from tonearm_liveness.features import RATE
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.augment import gain, normalise, pick


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def wander(rng: Generator, length: int, turns: int) -> Floats:
    """A slow random curve of about unit spread."""
    knots = rng.standard_normal(turns + 2)
    return np.interp(np.linspace(0, turns + 1, length), np.arange(turns + 2), knots).astype(np.float32)


def sweep(rng: Generator, length: int) -> Floats:
    """A synthesiser's riser or downlifter: noise through a resonant filter that glides."""
    hertz, _, noise = signal.stft(rng.standard_normal(length), RATE)
    turns = rng.uniform(np.log2(200), np.log2(9000), rng.integers(2, 5))
    cutoff = np.interp(np.linspace(0, len(turns) - 1, noise.shape[1]), np.arange(len(turns)), turns)
    octaves = np.log2(np.maximum(hertz, 30))[:, None] - cutoff
    passed = 1 / (1 + 2 ** (rng.choice([-3, -2, 2, 4]) * octaves))
    resonance = rng.uniform(0, 3) * np.exp(-np.square(octaves / log_uniform(rng, 0.1, 0.8)))
    return normalise(signal.istft(noise * (passed + resonance), RATE)[1][:length])


def drone(rng: Generator, length: int) -> Floats:
    phase = 2 * np.pi * log_uniform(rng, 45, 900) * np.arange(length) / RATE
    ratios = rng.choice([1, 1.005, 1.5, 2, 3, 4, 5, 6, 8], rng.integers(1, 7), replace=False)
    return normalise(np.sum([np.sin(ratio * phase) * rng.uniform(0.2, 1) / ratio for ratio in ratios], axis=0))


def clap(rng: Generator) -> Floats:
    """One pair of hands: a short burst through the resonance of the cavity between them (Peltola et al. 2007)."""
    seconds = np.arange(RATE // 25) / RATE
    burst = rng.standard_normal(len(seconds)) * np.exp(-seconds / rng.uniform(0.001, 0.005))
    cavity = signal.iirpeak(log_uniform(rng, 650, 2800), rng.uniform(1.5, 5), fs=RATE)
    return normalise(signal.lfilter(*cavity, burst) + rng.uniform(0.03, 0.25) * burst)


def applause(rng: Generator, length: int) -> Floats:
    """Between a handful and a few hundred people, each clapping at a pace and a distance of their own."""
    sound = np.zeros(length, np.float32)
    hands, people = 6, round(log_uniform(rng, 1, 40))
    for _ in range(hands):
        strikes = np.zeros(length, np.float32)
        for _ in range(people):
            gaps = rng.normal(1, 0.07, 6 * length // RATE) * RATE / rng.uniform(2.5, 5.5)
            times = np.cumsum(gaps).astype(int) - rng.integers(RATE)
            times = times[(times >= 0) & (times < length)]
            strikes[times] += gain(rng.normal(0, 5)) * rng.uniform(0.6, 1, len(times))
        sound += signal.oaconvolve(strikes, clap(rng))[:length]
    return normalise(sound)


def shout(rng: Generator) -> Floats:
    """A whoop or a whistle: a pitch that rises, wavers and falls away."""
    length, whistled = int(rng.uniform(0.4, 2) * RATE), rng.random() < 0.12
    progress = np.linspace(0, 1, length, dtype=np.float32)
    arch = np.minimum(progress / rng.uniform(0.1, 0.3), 1) - np.maximum(progress - rng.uniform(0.4, 0.8), 0) * 2.5
    top = log_uniform(rng, 1700, 3400) if whistled else log_uniform(rng, 260, 1400)
    hertz = top * 2 ** (rng.uniform(0.15, 0.6) * (arch - 1) + 0.025 * wander(rng, length, 14))
    phase = np.cumsum(2 * np.pi * hertz / RATE)
    formant = rng.uniform(700, 1500)
    sound = np.zeros(length)
    for harmonic in range(1, 2 if whistled else int(4200 / top) + 1):
        sound += np.sin(harmonic * phase) / (1 + ((harmonic * top - formant) / 500) ** 2)
    return normalise(sound * np.sqrt(np.abs(np.sin(np.pi * progress))))


def throng(rng: Generator, voices: Sequence[Floats], length: int) -> Floats:
    """Many voices at once: talk makes a murmur, and shouts make a cheer."""
    sound = np.zeros(length, np.float32)
    for _ in range(round(log_uniform(rng, 6, 60) * length / np.mean([len(voice) for voice in voices]))):
        voice = pick(voices, rng)[:length]
        sound[(rng.integers(length) + np.arange(len(voice))) % length] += voice * gain(rng.normal(0, 5))
    return normalise(sound)


def on_the_beat(rng: Generator, hit: Floats, length: int) -> Floats:
    """A drum machine's pattern of one clap, cymbal or shaker."""
    sound = np.zeros(length, np.float32)
    step = int(RATE * 60 / rng.uniform(80, 170) * rng.choice([0.25, 0.5, 1, 2]))
    for start in range(rng.integers(step), length, step):
        sound[start : start + len(hit)] += hit[: length - start] * rng.uniform(0.7, 1)
    return normalise(sound)


def plate(rng: Generator) -> Floats:
    """The response of a studio's reverb unit: a pre-delay, then a bright, even tail with no bass."""
    seconds = np.arange(int(rng.uniform(0.6, 2.5) * RATE)) / RATE
    tail = rng.standard_normal(len(seconds)) * gain(-60) ** (seconds / seconds[-1])
    tail[: int(rng.uniform(0.01, 0.08) * RATE)] = 0
    return normalise(signal.lfilter(*signal.butter(1, [300, 6000], "bandpass", fs=RATE), tail))


def arena(rng: Generator) -> Floats:
    """The response of a large hall at the audience's microphones: late, with slaps, and darker as it dies away."""
    seconds = np.arange(int(rng.uniform(1.2, 3) * RATE)) / RATE
    noise = rng.standard_normal(len(seconds))
    noise[rng.integers(RATE // 4, size=5)] += rng.uniform(5, 25, 5)
    dark = signal.lfilter(*signal.butter(2, rng.uniform(1500, 3500), fs=RATE), noise)
    decay = gain(-60) ** (seconds / seconds[-1])
    return normalise(np.pad(dark * decay + (noise - dark) * decay**2, (int(rng.uniform(0.01, 0.06) * RATE), 0)))


def singing_along(rng: Generator, music: Floats) -> Floats:
    """The music's vocal range from many throats, each a little late and out of tune."""
    voice = signal.lfilter(*signal.butter(2, [350, 2600], "bandpass", fs=RATE), music).astype(np.float32)
    sound, times = np.zeros_like(music), np.arange(len(music), dtype=np.float32)
    for _ in range(5):
        late = RATE * (rng.uniform(0.02, 0.15) + 0.004 * wander(rng, len(music), 30))
        sound += voice.take((times - late).astype(np.int32), mode="wrap")
    return normalise(sound)
