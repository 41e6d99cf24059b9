"""What tells music from speech and noise in three seconds of the telephone band.

Music holds its partials still, keeps to a scale and repeats. Speech glides in pitch, and swells with each syllable.
Noise has no partials, or ones that never change. The idea is that of Scheirer and Slaney (1997).
"""

import numpy as np
import scipy.fft

from tonearm_shared.dsp.arrays import Floats, unit_rows
from tonearm_shared.dsp.filterbanks import mel_filters
from tonearm_shared.dsp.stft import hann, magnitudes

RATE = 8000
WINDOW_SECONDS = 3
WINDOW_SAMPLES = RATE * WINDOW_SECONDS
FRAME_SAMPLES, HOP_SAMPLES = 512, 192
FRAME_RATE = RATE / HOP_SAMPLES
BINS = slice(3, 219)  # 47 to 3400 Hz, which every resampler leaves alone
REGISTERS = (slice(0, 56), slice(56, 168))  # of those bins: to 900 Hz, and on to 2700 Hz
FLOOR = 0.01  # of the window's RMS magnitude
ENVELOPE_TERMS = 20
BANDS = 8
LAG_FRAMES = (1, 2, 4, 8, 16, 32)
QUANTILES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
PITCH_STEP_EDGES = np.array([0, 0.5, 1.5, 3.5, 8.5, np.inf])  # in steps of the pitch grid, a quarter of a semitone
MODULATION_EDGES_HZ = np.array([0.3, 1, 2, 3, 4.5, 6.5, 9, 13])
PULSE_LAG_EDGES = np.array([4, 10, 20, 40, 66])  # frames: 0.1 to 1.6 s

HANN = hann(FRAME_SAMPLES)
HZ = np.fft.rfftfreq(FRAME_SAMPLES, 1 / RATE)[BINS].astype(np.float32)
COSINES = np.ascontiguousarray(scipy.fft.dct(np.eye(len(HZ), dtype=np.float32), norm="ortho")[:, :ENVELOPE_TERMS])
MELS = mel_filters(RATE, FRAME_SAMPLES, BANDS, 0, 3400)[BINS] * RATE / FRAME_SAMPLES
PITCHES_HZ = 70 * 2 ** (np.arange(168) / 48)
COMBS = (np.cos(2 * np.pi * HZ[:112, None] / PITCHES_HZ) / np.sqrt(HZ[:112, None])).astype(np.float32)
TUNING_BINS = slice(20, 128)  # where a bin is narrower than a semitone
TUNING = np.exp(2j * np.pi * 12 * np.log2(HZ[TUNING_BINS])).astype(np.complex64)


def to_window(samples: Floats) -> Floats:
    """`WINDOW_SECONDS` of samples at any rate, at `RATE`."""
    if len(samples) == WINDOW_SAMPLES:
        return samples
    window: Floats = scipy.fft.irfft(scipy.fft.rfft(samples)[: WINDOW_SAMPLES // 2 + 1], WINDOW_SAMPLES)
    return window


def extract(window: Floats) -> Floats:
    """One vector for `WINDOW_SAMPLES` samples. It does not depend on their level."""
    spectrum = magnitudes(window - window.mean(), HANN, HOP_SAMPLES)[:, BINS]
    spectrum = spectrum / (np.sqrt(np.square(spectrum).mean()) + 1e-12)
    logs = np.log(spectrum + FLOOR)
    envelope = logs @ COSINES
    partials = logs - envelope @ COSINES.T
    bands = np.log(spectrum @ MELS + FLOOR)
    level = spectrum.mean(axis=1)
    loud = (level + 1e-6) / (level + 1e-6).sum()
    quiet = np.square(1 / (level + 0.2))
    quiet /= quiet.sum()

    combs = partials[:, : len(COMBS)] @ COMBS
    salience = np.maximum(combs.max(axis=1), 0)
    series = [np.log(level + FLOOR), salience, _glide(partials)]
    for register in REGISTERS:
        series.append(np.sqrt(_dots(part := partials[:, register], part) / part.shape[1]))
        unit = unit_rows(part, 0.5)
        series += [_dots(unit, np.roll(unit, lag, axis=0)) for lag in LAG_FRAMES]
    for lag in (1, 4):
        change = envelope - np.roll(envelope, lag, axis=0)
        series += [change[:, 0] / 10, np.sqrt(_dots(change[:, 1:], change[:, 1:])) / 10]
    stacked = np.stack(series)
    ranked = np.sort(stacked, axis=1)[:, (QUANTILES * len(level)).astype(int)]
    parts = [
        ranked.ravel(),
        stacked @ loud,
        stacked @ quiet,
        envelope[:, :10].std(axis=0) / 10,
        bands.std(axis=0),
        bands.mean(axis=0),
        *(_held(partials, weights) for weights in (loud, quiet)),
        _melody(combs.argmax(axis=1), salience * loud),
        _rhythm(bands),
    ]
    return np.concatenate(parts, dtype=np.float32)


def _dots(first: Floats, second: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->i", first, second)
    return products


def _glide(partials: Floats) -> Floats:
    """The logarithm of how fast all partials slide together, as a ratio of frequency for each frame."""
    low = partials[:, :80]
    before = np.roll(low, 1, axis=0)
    slope = ((low + before)[:, 2:] - (low + before)[:, :-2]) * HZ[1:79] * (FRAME_SAMPLES / RATE / 4)
    return np.log(np.abs(_dots((low - before)[:, 1:-1], slope)) / (_dots(slope, slope) + 1) + 1e-3)


def _held(partials: Floats, weights: Floats) -> Floats:
    """How strong the partials are that last the whole window, and how well they keep to equal temperament."""
    lasting = weights @ partials
    tuned = np.abs(lasting[TUNING_BINS] @ TUNING) / (np.abs(lasting[TUNING_BINS]).sum() + 1)
    return np.array([*(lasting[register].std() for register in REGISTERS), lasting.max(), lasting[:10].max(), tuned])


def _melody(pitch: Floats, weights: Floats) -> Floats:
    """The shares of the pitched sound by how far its pitch moves, and the pitch's height and spread."""
    weights = weights / (weights.sum() + 1e-9)
    shares = [
        np.bincount(np.searchsorted(PITCH_STEP_EDGES, np.abs(pitch - np.roll(pitch, lag)), "right") - 1, weights, 5)
        for lag in (1, 3, 8)
    ]
    height = weights @ pitch
    return np.concatenate([*shares, [height / 48, np.sqrt(weights @ np.square(pitch - height)) / 48]])


def _rhythm(bands: Floats) -> Floats:
    """The spectrum of the level's changes, the strongest repeats of the onsets, and how the bands move together."""
    frames = len(bands)
    centred = bands - bands.mean(axis=0)
    modulation = np.square(np.abs(scipy.fft.rfft(centred, axis=0))).reshape(-1, 2, BANDS // 2).sum(axis=2)
    edges = np.round(MODULATION_EDGES_HZ * frames / FRAME_RATE).astype(int)
    shares = np.add.reduceat(modulation, edges) / (modulation.sum(axis=0) + 1e-3)
    onsets = np.maximum(bands[2:] - bands[:-2], 0)
    onsets -= onsets.mean(axis=0)
    power = np.square(np.abs(scipy.fft.rfft(onsets, 256, axis=0))).reshape(-1, 2, BANDS // 2).sum(axis=2)
    recurrence = scipy.fft.irfft(power, axis=0)[: PULSE_LAG_EDGES[-1]]
    recurrence /= (recurrence[0] + 1e-3) * (1 - np.arange(len(recurrence)) / frames)[:, None]
    unit = unit_rows(centred.T, 0.1)
    together = unit @ unit.T
    pulses = np.maximum.reduceat(recurrence, PULSE_LAG_EDGES[:-1])
    return np.concatenate([np.sqrt(shares).ravel(), pulses.ravel(), together[0, 1:], together[-1, 1:-1]])
