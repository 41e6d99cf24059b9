"""Short-time spectra in float32, equal to librosa's but with nothing to compile."""

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from tonearm_shared.dsp.arrays import Floats, Ints

BLOCK_SAMPLES = 1 << 16  # windowed samples transformed at once, few enough to stay in the CPU's cache


def hann(size: int) -> Floats:
    """The periodic Hann window."""
    return np.hanning(size + 1)[:-1].astype(np.float32)


def frame(samples: Floats, size: int, hop: int) -> Floats:
    """A read-only (frames, size) view of the whole frames. Frame i starts at sample i * hop."""
    if len(samples) < size:
        return np.zeros((0, size), samples.dtype)
    return sliding_window_view(samples, size)[::hop]


def magnitudes(samples: Floats, window: Floats, hop: int) -> Floats:
    """|STFT| as (frames, len(window) // 2 + 1). Frame i starts at sample i * hop: pad first to centre frames."""
    frames = frame(samples, len(window), hop)
    spectrum = np.empty((len(frames), len(window) // 2 + 1), np.float32)
    step = max(1, BLOCK_SAMPLES // len(window))
    for at in range(0, len(frames), step):
        np.abs(scipy.fft.rfft(frames[at : at + step] * window, overwrite_x=True), out=spectrum[at : at + step])
    return spectrum


def magnitudes_at(samples: Floats, window: Floats, starts: Ints, bins: int | None = None) -> Floats:
    """The lowest `bins` of |STFT| for frames that start at any chosen samples, transformed at once."""
    frames = frame(samples, len(window), 1)[starts]
    frames *= window
    spectrum: Floats = np.abs(scipy.fft.rfft(frames, overwrite_x=True)[:, :bins])
    return spectrum
