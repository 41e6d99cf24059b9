"""Chroma from a power spectrum, as librosa's `chroma_stft` gives it but with nothing to compile."""

import numpy as np

from tonearm_shared.dsp.arrays import Floats

PITCH_CLASSES = 12
A0_HZ = 27.5
TUNING_BAND_HZ = (150, 4000)
PEAK_FLOOR = 0.1  # of a frame's strongest bin
TUNING_STEPS = 100  # to a semitone
CENTRE_OCTAVE, OCTAVE_WIDTH = 5, 2
A_TO_C = 3  # semitones


def tuning(power: Floats, hz_per_bin: float) -> float:
    """How far the stronger half of the spectral peaks lie from A440's scale, in semitones."""
    low, high = (int(np.ceil(hz / hz_per_bin)) for hz in TUNING_BAND_HZ)
    below, at, above = (power[:, low + step : high + step] for step in (-1, 0, 1))
    peaks = (at > PEAK_FLOOR * power.max(axis=1, keepdims=True)) & (at > below) & (at >= above)
    if not peaks.any():
        return 0.0
    below, at, above = below[peaks], at[peaks], above[peaks]
    slope = (above - below) / 2
    shift = slope / ((at - below) + (at - above))
    height = at + slope * shift / 2
    hz = ((np.nonzero(peaks)[1] + low + shift) * hz_per_bin)[height >= np.median(height)]
    offsets = (PITCH_CLASSES * np.log2(hz / A0_HZ) + 0.5) % 1 - 0.5
    counts, edges = np.histogram(offsets, TUNING_STEPS, (-0.5, 0.5))
    return float(edges[counts.argmax()])


def chroma(power: Floats, hz_per_bin: float) -> Floats:
    """(frames, 12) from (frames, bins), with each frame's strongest class at 1."""
    bins = power.shape[1]
    semitones = PITCH_CLASSES * np.log2(np.arange(1, bins + 1) * hz_per_bin / A0_HZ) - tuning(power, hz_per_bin)
    semitones = np.append(semitones[0] - 1.5 * PITCH_CLASSES, semitones)
    widths = np.maximum(np.diff(semitones), 1)[:, None]
    semitones = semitones[:bins, None]
    half = PITCH_CLASSES / 2
    distance = (semitones - np.arange(PITCH_CLASSES) - A_TO_C + half) % PITCH_CLASSES - half
    filters = np.exp(-0.5 * (2 * distance / widths) ** 2)
    filters /= np.linalg.norm(filters, axis=1, keepdims=True)
    filters *= np.exp(-0.5 * ((semitones / PITCH_CLASSES - CENTRE_OCTAVE) / OCTAVE_WIDTH) ** 2)
    energy = power @ filters.astype(np.float32)
    normalised: Floats = energy / np.maximum(energy.max(axis=1, keepdims=True), np.finfo(np.float32).tiny)
    return normalised
