"""What the two networks read, in training and in serving."""

import math
from functools import cache

import numpy as np

from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.dsp.filterbanks import mel_filters
from tonearm_shared.dsp.stft import hann, magnitudes
from tonearm_shared.dsp.whisper import log_mel

RATE = 16_000  # Hz
STEP = 6144  # samples for each answer of either network
STEP_SECONDS = STEP / RATE

HOP, FFT_SIZE, LONG_FFT_SIZE = 512, 512, 2048  # samples
LONG_FRAMES = 6  # short frames for each long one
MARGIN = 256  # samples needed on each side to centre the frames
CLAP = 32  # samples
BANDS = 64
LOW_HZ, HIGH_HZ = 60, 7400  # resamplers differ above this
FLOOR = 1e-6  # of the track's power: hides dither, and what codecs leave in empty bands
LEVEL_CENTRE, LEVEL_SCALE = -4.0, 4.0  # natural log of power

WINDOW_STEPS = 20  # that Whisper reads at once
WINDOW = WINDOW_STEPS * STEP  # samples
WHISPER_HOP = 384  # its own is 160: sped up, a window takes less time and its crowds are found as well
WHISPER_RMS = 0.1
QUIETEST_RMS = 0.05  # of the track's: a window is turned up no further, or hiss would pass for a roar


@cache
def _analysis(fft_size: int) -> tuple[Floats, Floats]:
    """A window that keeps the power of noise, and filters that take each mel band's mean."""
    triangles = mel_filters(RATE, fft_size, BANDS, LOW_HZ, HIGH_HZ)
    return hann(fft_size) / np.linalg.norm(hann(fft_size)), triangles / triangles.sum(axis=0)


def _level_and_peakiness(samples: Floats, fft_size: int, hop: int) -> tuple[Floats, Floats]:
    """The log of each band's power, and that of its arithmetic over its geometric mean, as (frames, bands)."""
    window, filters = _analysis(fft_size)
    power = magnitudes(samples[MARGIN - (fft_size - hop) // 2 :], window, hop)[: (len(samples) - 2 * MARGIN) // hop]
    power *= power
    power += FLOOR
    level = np.log(power @ filters)
    return level, level - np.log(power, out=power) @ filters


def _crackle(samples: Floats, hop: int) -> Floats:
    """How unevenly the treble's power falls within each frame. Single claps are too short for any spectrum to show."""
    treble = np.diff(samples[MARGIN - 1 : -MARGIN]).reshape(-1, hop // CLAP, CLAP)
    power = np.einsum("fci,fci->fc", treble, treble) + FLOOR
    return np.asarray(np.log(power.mean(axis=1)) - np.log(power).mean(axis=1))


def spectrogram(samples: Floats, hop: int = HOP) -> Floats:
    """Level, peakiness in short and in long frames, and crackle, as (4, frames, bands).

    The samples are whole steps of a track scaled to an RMS of one, with a margin on each side. A crowd fills the
    valleys between the music's partials, which lowers peakiness long before it raises the level.
    """
    level, peakiness = _level_and_peakiness(samples, FFT_SIZE, hop)
    channels = np.empty((4, *level.shape), np.float32)
    channels[0], channels[1] = (level - LEVEL_CENTRE) / LEVEL_SCALE, peakiness
    channels[2] = _level_and_peakiness(samples, LONG_FFT_SIZE, LONG_FRAMES * hop)[1].repeat(LONG_FRAMES, axis=0)
    channels[3] = np.sqrt(np.abs(_crackle(samples, hop)))[:, None]
    return channels


def decibels(level: Floats) -> Floats:
    """The spectrogram's level channel, in dB above white noise as strong as the track."""
    return (level * LEVEL_SCALE + LEVEL_CENTRE) * (10 / math.log(10))


def whisper_mel(samples: Floats) -> Floats:
    """Whisper's log-mel spectrogram as (frames, bands), of a window of a track that is scaled to an RMS of one."""
    levelled = samples * (WHISPER_RMS / max(float(samples.std()), QUIETEST_RMS))
    return log_mel(levelled, WHISPER_HOP)
