"""The 57 columns of GTZAN's feature table, which librosa made with its defaults and reflected padding."""

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from tonearm_genre.baseline.chroma import chroma
from tonearm_genre.baseline.separation import harmonic_part
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.dsp.filterbanks import mel_filters
from tonearm_shared.dsp.stft import hann

TABLE_RATE = 22050
FFT_SIZE, HOP = 2048, 512
MEL_BANDS, MFCCS = 128, 20
RANGE_DB = 80
ROLLOFF_SHARE = 0.85
TEMPOGRAM_SECONDS = 8
USUAL_BPM, MAX_BPM = 120, 320
TINY = 1e-10

SPECTRAL = ("chroma_stft", "rms", "spectral_centroid", "spectral_bandwidth", "rolloff", "zero_crossing_rate")
COLUMNS = [
    *(f"{name}_{moment}" for name in (*SPECTRAL, "harmony", "perceptr") for moment in ("mean", "var")),
    "tempo",
    *(f"mfcc{index + 1}_{moment}" for index in range(MFCCS) for moment in ("mean", "var")),
]


def tempo(onsets: Floats, frame_rate: float) -> float:
    """BPM at the peak of the mean tempogram, under a log-normal prior."""
    size = int(TEMPOGRAM_SECONDS * frame_rate)
    frames = sliding_window_view(np.pad(onsets, size // 2, "linear_ramp"), size)[: len(onsets)] * hann(size)
    padded = scipy.fft.next_fast_len(2 * size, real=True)
    correlation = scipy.fft.irfft(np.abs(scipy.fft.rfft(frames, padded)) ** 2, padded)[:, :size]
    strength = np.maximum(0, (correlation / np.maximum(correlation[:, :1], TINY)).mean(axis=0)[1:])
    bpm = 60 * frame_rate / np.arange(1, size)
    score = np.log1p(1e6 * strength) - 0.5 * np.log2(bpm / USUAL_BPM) ** 2
    return float(bpm[np.where(bpm < MAX_BPM, score, -np.inf).argmax()])


def _spectral_shape(magnitude: Floats, rate: int) -> list[Floats]:
    """Centroid, bandwidth and roll-off of each frame, in Hz."""
    hz = np.fft.rfftfreq(FFT_SIZE, 1 / rate).astype(np.float32)
    running = magnitude.cumsum(axis=1)
    total = np.maximum(running[:, -1], TINY)
    centroid = magnitude @ hz / total
    bandwidth = np.sqrt(np.maximum(0, magnitude @ hz**2 / total - centroid**2))
    return [centroid, bandwidth, hz[(running >= ROLLOFF_SHARE * running[:, -1:]).argmax(axis=1)]]


def describe(samples: Floats, rate: int) -> Floats:
    """The 57 features, in the order of COLUMNS."""
    window = hann(FFT_SIZE)
    frames = sliding_window_view(np.pad(samples, FFT_SIZE // 2, "reflect"), FFT_SIZE)[::HOP]
    spectrum = scipy.fft.rfft(frames * window)
    magnitude = np.abs(spectrum)
    power = magnitude**2

    flips = np.diff(np.pad(samples, FFT_SIZE // 2, "edge") < -TINY)
    crossings = sliding_window_view(flips, FFT_SIZE - 1)[::HOP].sum(axis=1, dtype=np.float32) / FFT_SIZE
    rms = np.sqrt(np.einsum("ij,ij->i", frames, frames) / FFT_SIZE)
    spectral = [chroma(power, rate / FFT_SIZE), rms, *_spectral_shape(magnitude, rate), crossings]

    decibels = 10 * np.log10(np.maximum(power @ mel_filters(rate, FFT_SIZE, MEL_BANDS), TINY))
    decibels = np.maximum(decibels, decibels.max() - RANGE_DB)
    rises = np.median(np.maximum(0, np.diff(decibels, axis=0)), axis=1)
    onsets = np.pad(rises, (1 + FFT_SIZE // (2 * HOP), 0))[: len(frames)]
    harmonic = harmonic_part(spectrum, window, HOP, len(samples))
    mfccs = scipy.fft.dct(decibels, norm="ortho")[:, :MFCCS]
    moments = [(each.mean(), each.var()) for each in (*spectral, harmonic, samples - harmonic)]
    cepstral = np.column_stack([mfccs.mean(axis=0), mfccs.var(axis=0)])
    return np.array([*np.ravel(moments), tempo(onsets, rate / HOP), *cepstral.ravel()], np.float32)
