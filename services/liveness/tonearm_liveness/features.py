"""The spectrogram that the crowd network hears, in training and in serving."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tonearm_shared.spectra import hann, magnitudes, mel_filters

Array = NDArray[np.float32]

RATE = 16_000  # Hz
FFT_SIZE = 512  # samples
HOP = 256  # samples
LONG_FFT_SIZE = 2048  # samples
LONG_FRAMES = 6  # short frames for each long one
MARGIN = (LONG_FFT_SIZE - LONG_FRAMES * HOP) // 2  # samples needed on each side to centre the frames
CLAP = 32  # samples
FRAMES_PER_STEP = 24
STEP = FRAMES_PER_STEP * HOP  # samples for each answer of the network
STEP_SECONDS = STEP / RATE
BANDS = 64
CHANNELS = 4
LOW_HZ, HIGH_HZ = 60, 7400  # resamplers differ above this
FLOOR = 1e-6  # of the track's power: hides dither, and what codecs leave in empty bands
LEVEL_CENTRE, LEVEL_SCALE = -4.0, 4.0  # natural log of power


@cache
def analysis(fft_size: int) -> tuple[Array, Array]:
    """A window that keeps the power of noise, and filters that take each mel band's mean."""
    triangles = mel_filters(RATE, fft_size, BANDS, LOW_HZ, HIGH_HZ)
    return hann(fft_size) / np.linalg.norm(hann(fft_size)), triangles / triangles.sum(axis=0)


def level_and_peakiness(samples: Array, fft_size: int, hop: int) -> tuple[Array, Array]:
    """The log of each band's power, and that of its arithmetic over its geometric mean, as (frames, bands)."""
    window, filters = analysis(fft_size)
    power = magnitudes(samples[MARGIN - (fft_size - hop) // 2 :], window, hop)[: (len(samples) - 2 * MARGIN) // hop]
    power *= power
    power += FLOOR
    level = np.log(power @ filters)
    return level, level - np.log(power, out=power) @ filters


def crackle(samples: Array) -> Array:
    """How unevenly the treble's power falls within each frame. Single claps are too short for any spectrum to show."""
    treble = np.diff(samples[MARGIN - 1 : -MARGIN]).reshape(-1, HOP // CLAP, CLAP)
    power = np.einsum("fci,fci->fc", treble, treble) + FLOOR
    return np.asarray(np.log(power.mean(axis=1)) - np.log(power).mean(axis=1))


def spectrogram(samples: Array) -> Array:
    """Level, peakiness in short and in long frames, and crackle, as (4, frames, bands).

    The samples are whole steps of a track scaled to an RMS of one, with a margin on each side. A crowd fills the
    valleys between the music's partials, which lowers peakiness long before it raises the level.
    """
    level, peakiness = level_and_peakiness(samples, FFT_SIZE, HOP)
    picture = np.empty((CHANNELS, *level.shape), np.float32)
    picture[0], picture[1] = (level - LEVEL_CENTRE) / LEVEL_SCALE, peakiness
    picture[2] = level_and_peakiness(samples, LONG_FFT_SIZE, LONG_FRAMES * HOP)[1].repeat(LONG_FRAMES, axis=0)
    picture[3] = np.sqrt(np.abs(crackle(samples)))[:, None]
    return picture


def decibels(level: Array) -> Array:
    """The spectrogram's level channel, in dB above white noise as strong as the track."""
    return np.asarray((level * LEVEL_SCALE + LEVEL_CENTRE) * (10 / math.log(10)), np.float32)
