"""The spectrogram that the crowd network hears, in training and in serving."""

import math

import numpy as np
from numpy.typing import NDArray

from tonearm_shared.spectra import hann, magnitudes, mel_filters

Array = NDArray[np.float32]

RATE = 16_000  # Hz
FFT_SIZE = 512  # samples
HOP = 256  # samples
MARGIN = (FFT_SIZE - HOP) // 2  # samples needed on each side to centre the frames
FRAMES_PER_STEP = 24
STEP = FRAMES_PER_STEP * HOP  # samples for each answer of the network
STEP_SECONDS = STEP / RATE
BANDS = 64
CHANNELS = 2
LOW_HZ, HIGH_HZ = 60, 7400  # resamplers differ above this
FLOOR = 1e-6  # of the track's power: hides dither, and what codecs leave in empty bands
LEVEL_CENTRE, LEVEL_SCALE = -4.0, 4.0  # natural log of power

WINDOW = hann(FFT_SIZE) / np.linalg.norm(hann(FFT_SIZE))
_TRIANGLES = mel_filters(RATE, FFT_SIZE, BANDS, LOW_HZ, HIGH_HZ)
FILTERS = _TRIANGLES / _TRIANGLES.sum(axis=0)


def spectrogram(samples: Array) -> Array:
    """Level and peakiness of each mel band, as (2, frames, bands), of a track scaled to an RMS of one.

    Peakiness is the log of a band's arithmetic over its geometric mean. A crowd fills the valleys between the
    music's partials, which lowers peakiness long before it raises the level.
    """
    power = np.square(magnitudes(samples, WINDOW, HOP))
    power += FLOOR
    level = np.log(power @ FILTERS)
    peakiness = level - np.log(power, out=power) @ FILTERS
    return np.stack([(level - LEVEL_CENTRE) / LEVEL_SCALE, peakiness])


def decibels(level: Array) -> Array:
    """The spectrogram's level channel, in dB above white noise as strong as the track."""
    return (level * LEVEL_SCALE + LEVEL_CENTRE) * (10 / math.log(10))
