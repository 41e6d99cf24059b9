"""How far a recording is tuned from A = 440 Hz, and spectra in which that is undone."""

import numpy as np

from tonearm_segments.spectra.pitch import PITCH_FRAME
from tonearm_segments.spectra.spectrogram import RATE, frame_blocks
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.dsp.filterbanks import A4_HZ

BINS = 400  # to 2.15 kHz
LOWEST_BIN = 24  # below 130 Hz, a bin is too wide to tell a tuning
FRAMES = 48
FLATTEST_CENTS = -55  # near a quarter tone, music is more often flat than sharp
# A longer frame moves every partial to a higher bin. These lengths are quick to transform, and about 15 cents apart.
FRAME_SIZES = np.array([4000, 4032, 4050, 4096, 4125, 4160, 4200, 4224])


def spectra(recording: Recording, seconds: Floats, size: int = PITCH_FRAME) -> Floats:
    return np.concatenate(list(frame_blocks(recording, seconds, np.hanning(size).astype(np.float32), BINS)))


def tuning_cents(recording: Recording, seconds: Floats) -> float:
    """The circular mean of how far spectral peaks lie from semitones, in some of the frames at `seconds`."""
    levels = np.log1p(spectra(recording, seconds[:: max(1, len(seconds) // FRAMES)])[:, LOWEST_BIN - 1 :])
    below, level, above = levels[:, :-2], levels[:, 1:-1], levels[:, 2:]
    peaks = (level > below) & (level > above)
    curvature = (2 * level - below - above)[peaks]
    bins = np.nonzero(peaks)[1] + LOWEST_BIN + (above - below)[peaks] / (2 * curvature)
    semitones = 12 * np.log2(bins * RATE / PITCH_FRAME / A4_HZ)
    turns = np.angle((level[peaks] ** 2 * np.exp(2j * np.pi * semitones)).sum()) / (2 * np.pi)
    return float((100 * turns - FLATTEST_CENTS) % 100 + FLATTEST_CENTS)


def tuned_spectra(recording: Recording, seconds: Floats) -> Floats:
    """(frames, bins) of magnitudes, as frames of `PITCH_FRAME` samples would have them at A = 440 Hz."""
    misfits = 1200 * np.log2(FRAME_SIZES / PITCH_FRAME) + tuning_cents(recording, seconds)
    return spectra(recording, seconds, int(FRAME_SIZES[np.abs(misfits).argmin()]))
