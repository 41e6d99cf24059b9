"""The spectrogram that songs and queries share."""

from dataclasses import dataclass

import numpy as np

from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.registry import SERVICES
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.dsp.stft import hann, magnitudes

RATE = SERVICES["identify"].rate
FFT_SIZE, HOP = 1024, 256
BINS = FFT_SIZE // 2
BIN_HZ = RATE / FFT_SIZE
FRAME_SECONDS = HOP / RATE
BLOCK_FRAMES = 32  # about a second
BACKGROUND_CELLS = 32  # frames and bins; a power of two
RADIUS_FRAMES, RADIUS_BINS = 4, 3  # within which a peak is the highest cell
FLOOR = 1e-3  # of the samples' RMS, which is about 85 dB under a pure tone of that power
DB_PER_NEPER = np.float32(20 / np.log(10))


@dataclass(frozen=True)
class Spectrum:
    """Arrays of (frames, BINS). Frame i is centred on sample (first + i) * HOP."""

    first: int
    magnitudes: Floats
    levels: Floats  # dB from the recording's RMS, so the same at any volume
    contrast: Floats  # dB over the mean level around each cell, so the same through any smooth filter
    shortfall: Floats  # dB under the highest cell nearby; 0 at a peak


def frame_count(recording: Recording) -> int:
    return recording.length // HOP + 1


def spectrum(recording: Recording, first: int, stop: int) -> Spectrum:
    """Frames `first` to `stop` of a recording that is not silent."""
    samples = recording.read(first * HOP - FFT_SIZE // 2, (stop - 1) * HOP + FFT_SIZE // 2)
    samples /= np.float32(recording.rms or 1)
    found = magnitudes(samples, hann(FFT_SIZE), HOP)[:, :BINS]
    levels = found + np.float32(FLOOR * (samples.std() + FLOOR))
    np.log(levels, out=levels)
    levels *= DB_PER_NEPER
    return Spectrum(first, found, levels, levels - local_mean(levels), local_max(levels) - levels)


def local_mean(cells: Floats) -> Floats:
    """The mean over a square, by adding shifted copies: five additions an axis, and no running sum to drift."""
    sums = np.pad(cells, (BACKGROUND_CELLS // 2, BACKGROUND_CELLS // 2 - 1), mode="reflect")
    shifts = 1 << np.arange(BACKGROUND_CELLS.bit_length() - 1)
    for shift in shifts:
        sums = sums[:-shift] + sums[shift:]
    for shift in shifts:
        sums = sums[:, :-shift] + sums[:, shift:]
    sums /= BACKGROUND_CELLS**2
    return sums


def local_max(levels: Floats) -> Floats:
    # Along the flat array, where a shift is one fast pass. What wraps round lands in bins that are not used.
    highest = levels.ravel()
    for radius, stride in ((RADIUS_FRAMES, BINS), (RADIUS_BINS, 1)):
        source, highest = highest, highest.copy()
        for shift in range(stride, (radius + 1) * stride, stride):
            np.maximum(highest[shift:], source[:-shift], out=highest[shift:])
            np.maximum(highest[:-shift], source[shift:], out=highest[:-shift])
    return highest.reshape(levels.shape)
