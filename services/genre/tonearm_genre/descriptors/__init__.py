"""What the networks' 3 s patches miss: rhythm, dynamics and harmony, over excerpts of 8 s."""

import numpy as np

from tonearm_genre.descriptors.harmony import describe_harmony
from tonearm_genre.descriptors.rhythm import HOP, describe_rhythm
from tonearm_genre.patches import RATE, TARGET_RMS
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.dsp.filterbanks import mel_filters
from tonearm_shared.dsp.stft import frame, hann, magnitudes

FFT_SIZE, FRAMES = 512, 512
EXCERPT_SAMPLES = (FRAMES - 1) * HOP + FFT_SIZE
WINDOW, FILTERS = hann(FFT_SIZE), mel_filters(RATE, FFT_SIZE, 24, 30, 7000)
COMPRESSION = 1e3
LEVEL_SAMPLES = RATE // 20


def _bands(spectrogram: Floats, count: int) -> Floats:
    pooled: Floats = spectrogram.reshape(len(spectrogram), count, -1).mean(axis=2)
    return pooled


def _dynamics(excerpt: Floats) -> Floats:
    """Percentiles of short-time power and peaks, the crest factor, and how much the power jumps."""
    frames = frame(excerpt, LEVEL_SAMPLES, LEVEL_SAMPLES)
    power, peak = np.log10(1e-5 + np.square(frames).mean(axis=1)), np.log10(1e-3 + np.abs(frames).max(axis=1))
    changes = (2 * peak - power).mean(), np.abs(np.diff(power)).mean()
    return np.hstack([np.percentile(power, [5, 25, 50, 75, 95]), np.percentile(peak, [10, 50, 90, 99]), changes])


def _describe(excerpt: Floats) -> Floats:
    excerpt = excerpt * np.float32(TARGET_RMS / (excerpt.std() + 1e-9))
    power = magnitudes(excerpt, WINDOW, HOP) ** 2 @ FILTERS
    level = np.log10(1 + COMPRESSION * power)
    flux = _bands(np.maximum(0, level[2:] - level[:-2]), 6)
    timbre = _bands(level, 12).mean(axis=0), _bands(level, 6).std(axis=0), flux.mean(axis=0), flux.std(axis=0)
    rhythm = describe_rhythm(_bands(level, 4), _bands(flux, 3), np.sqrt(power[2:, :2].sum(axis=1)))
    return np.hstack([*timbre, rhythm, _dynamics(excerpt), describe_harmony(excerpt)])


def describe(samples: Floats, most_excerpts: int) -> Floats:
    """The mean over excerpts that are spread through the samples, which are looped if too short."""
    if len(samples) < EXCERPT_SAMPLES:
        samples = np.resize(samples, EXCERPT_SAMPLES)
    count = min(most_excerpts, round(len(samples) / EXCERPT_SAMPLES))
    centres = (np.arange(count) + 0.5) * len(samples) / count
    starts = np.clip(centres - EXCERPT_SAMPLES / 2, 0, len(samples) - EXCERPT_SAMPLES).astype(int)
    mean: Floats = np.mean([_describe(samples[at : at + EXCERPT_SAMPLES]) for at in starts], axis=0, dtype=np.float32)
    return mean
