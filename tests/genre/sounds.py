"""Sounds whose nature is known beforehand."""

import numpy as np

from tests.media import pcm_wav
from tonearm_genre.patches import RATE
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.samples import SAMPLES


def sample(name, start=0, end=None):
    return load_samples(SAMPLES[name].path, RATE)[int(start * RATE) : end and int(end * RATE)]


def noise(seconds, slope=1, seed=1):
    """Power falls as frequency to the power `slope`: 0 is white, 1 pink, 2 brown."""
    spectrum = np.fft.rfft(np.random.default_rng(seed).normal(size=seconds * RATE))
    samples = np.fft.irfft(spectrum * np.maximum(np.fft.rfftfreq(seconds * RATE, 1 / RATE), 10) ** (-slope / 2))
    return (0.3 * samples / np.abs(samples).max()).astype(np.float32)


def house(seconds, bpm=126):
    """A kick on every beat, and between the beats a hi-hat and a sawtooth bass."""
    time = np.arange(seconds * RATE) / RATE
    beat = 60 / bpm
    on, off = time % beat, (time + beat / 2) % beat
    kick = np.sin(2 * np.pi * (48 * on + 4 * (1 - np.exp(-on * 35)))) * np.exp(-on * 9)
    hat = np.diff(np.random.default_rng(0).normal(size=len(time) + 2), 2) * np.exp(-off * 45) / 14
    pitch = 55 * 2 ** (np.array([0, 0, 3, -2])[(time / (4 * beat)).astype(int) % 4] / 12)
    bass = sum(np.sin(2 * np.pi * partial * pitch * time) / partial for partial in range(1, 14))
    return (0.5 * (kick + hat + 0.3 * bass * np.exp(-off * 10))).astype(np.float32)


def write_wav(path, samples):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(pcm_wav(samples, RATE))
    return path
