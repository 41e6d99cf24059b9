"""Short-time spectra in float32, equal to librosa's but with nothing to compile."""

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float32]

BLOCK_SAMPLES = 1 << 16  # windowed samples transformed at once, few enough to stay in the CPU's cache

# Slaney's mel scale is linear below the break and logarithmic above.
MEL_BREAK_HZ = 1000.0
HZ_PER_MEL = 200 / 3
LOG_STEP_PER_MEL = np.log(6.4) / 27


def hann(size: int) -> Floats:
    """The periodic Hann window."""
    return np.hanning(size + 1)[:-1].astype(np.float32)


def magnitudes(samples: Floats, window: Floats, hop: int) -> Floats:
    """|STFT| as (frames, len(window) // 2 + 1). Frame i starts at sample i * hop: pad first to centre frames."""
    size = len(window)
    if len(samples) < size:
        return np.zeros((0, size // 2 + 1), np.float32)
    frames = sliding_window_view(samples, size)[::hop]
    spectrum = np.empty((len(frames), size // 2 + 1), np.float32)
    step = max(1, BLOCK_SAMPLES // size)
    for at in range(0, len(frames), step):
        np.abs(scipy.fft.rfft(frames[at : at + step] * window, overwrite_x=True), out=spectrum[at : at + step])
    return spectrum


def mel_filters(rate: int, fft_size: int, bands: int, low_hz: float = 0, high_hz: float | None = None) -> Floats:
    """Triangular filters of equal area on Slaney's scale, as (fft_size // 2 + 1, bands)."""
    break_mel = MEL_BREAK_HZ / HZ_PER_MEL
    low, high = (
        hz / HZ_PER_MEL if hz < MEL_BREAK_HZ else break_mel + np.log(hz / MEL_BREAK_HZ) / LOG_STEP_PER_MEL
        for hz in (low_hz, high_hz or rate / 2)
    )
    mels = np.linspace(low, high, bands + 2)
    edges = np.where(mels < break_mel, mels * HZ_PER_MEL, MEL_BREAK_HZ * np.exp(LOG_STEP_PER_MEL * (mels - break_mel)))
    hz = np.fft.rfftfreq(fft_size, 1 / rate)[:, None]
    rising = (hz - edges[:-2]) / (edges[1:-1] - edges[:-2])
    falling = (edges[2:] - hz) / (edges[2:] - edges[1:-1])
    return (np.maximum(0, np.minimum(rising, falling)) * 2 / (edges[2:] - edges[:-2])).astype(np.float32)
