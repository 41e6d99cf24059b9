"""Sound events: the stretches between onsets, each with its loudness, pitch classes and timbre.

They are what the Echo Nest and Spotify called segments (Jehan 2005).
"""

from itertools import pairwise

import numpy as np
import scipy.fft
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.events import SoundEvent, SoundEvents
from tonearm_shared.dsp.arrays import Floats, Ints
from tonearm_shared.dsp.filterbanks import Filterbank, mel_filters, semitone_filters
from tonearm_shared.dsp.stft import frame, hann, magnitudes
from tonearm_shared.keys import SEMITONES

FRAME_SAMPLES, HOP_SAMPLES, BLOCK_FRAMES = 512, 256, 2048
PITCH_FRAME_SAMPLES, PITCH_HOP_FRAMES = 4096, 8
LOWEST_NOTE, OCTAVES = 36, 5  # from C2
MEL_BANDS, TIMBRE_VALUES = 32, 12
FLOOR_DB = -60.0
BAND_RANGE_DB = 70.0
FLUX_FRAMES, PEAK_FRAMES, CONTEXT_FRAMES = 2, 15, 87  # 23 ms; 80 ms on each side; 1 s
MIN_RISE_DB, SURE_RISE_DB = 0.8, 4.0  # the mean rise of the bands, above that of the second around it
MAX_PER_SECOND = 4.0
PITCH_STEP, TIMBRE_STEP = 0.05, 4  # coarse, so that a track's events take little room
TIMBRE_SCALE = 4.0  # gives about the spread of Spotify's values
TILT_DB = 35  # by which music usually falls from the lowest band to the highest, so that brightness is near 0


def decibels(power: Floats) -> Floats:
    levels: Floats = 10 * np.log10(power + np.finfo(np.float32).tiny)
    return levels


def frame_features(recording: Recording) -> tuple[Floats, Floats, Floats]:
    """For frames centred on each hop: the level and the mel bands in dB, and the pitch classes' power."""
    mel = Filterbank(mel_filters(recording.rate, FRAME_SAMPLES, MEL_BANDS))
    notes = Filterbank(semitone_filters(recording.rate, PITCH_FRAME_SAMPLES, LOWEST_NOTE, OCTAVES * SEMITONES))
    frames, margin = max(1, -(-recording.length // HOP_SAMPLES)), PITCH_FRAME_SAMPLES // 2
    levels, bands, chroma = [], [], []
    for first in range(0, frames, BLOCK_FRAMES):
        count = min(BLOCK_FRAMES, frames - first)
        samples = recording.read(first * HOP_SAMPLES - margin, (first + count - 1) * HOP_SAMPLES + margin)
        inner = samples[margin - FRAME_SAMPLES // 2 : -margin + FRAME_SAMPLES // 2]
        levels.append(2 * frame(np.square(inner), FRAME_SAMPLES, HOP_SAMPLES).mean(axis=1))  # a full sine is 0 dB
        bands.append(mel(np.square(magnitudes(inner, hann(FRAME_SAMPLES), HOP_SAMPLES))))
        spectra = magnitudes(samples, hann(PITCH_FRAME_SAMPLES), PITCH_HOP_FRAMES * HOP_SAMPLES)
        classes = notes(np.square(spectra)).reshape(-1, OCTAVES, SEMITONES).sum(axis=1)
        nearest = (np.arange(count) + PITCH_HOP_FRAMES // 2) // PITCH_HOP_FRAMES
        chroma.append(classes[np.minimum(nearest, len(classes) - 1)])
    band_db = decibels(np.concatenate(bands))
    level_db = np.maximum(decibels(np.concatenate(levels)), FLOOR_DB)
    return level_db, np.maximum(band_db, band_db.max() - BAND_RANGE_DB), np.concatenate(chroma)


def onsets(levels: Floats, bands: Floats, seconds: float) -> tuple[Ints, Floats]:
    """The frames at which events start, the first at 0, and the confidence of each. They are peaks of spectral flux."""
    flux = np.zeros(len(bands), np.float32)
    flux[:-FLUX_FRAMES] = np.maximum(0, bands[FLUX_FRAMES:] - bands[:-FLUX_FRAMES]).mean(axis=1)
    flux[:-FLUX_FRAMES] *= levels[FLUX_FRAMES:] > FLOOR_DB
    rise = flux - uniform_filter1d(flux, CONTEXT_FRAMES)
    peaks = np.flatnonzero((flux == maximum_filter1d(flux, PEAK_FRAMES)) & (rise > MIN_RISE_DB))
    peaks = np.sort(peaks[np.argsort(-rise[peaks], kind="stable")[: round(MAX_PER_SECOND * seconds)]])
    starts, confidences = peaks + FLUX_FRAMES // 2 + 1, 1 - np.exp(-rise[peaks] / SURE_RISE_DB)
    is_inside = (starts > PEAK_FRAMES // 2) & (starts < len(bands) - 1)
    return np.append(0, starts[is_inside]), np.append(
        float(levels[: PEAK_FRAMES // 2].max() > FLOOR_DB), confidences[is_inside]
    )


def sound_events(recording: Recording) -> SoundEvents:
    levels, bands, chroma = frame_features(recording)
    starts, confidences = onsets(levels, bands, recording.duration)
    lengths = np.diff(starts, append=len(levels))[:, None]
    pitches = np.sqrt(np.add.reduceat(chroma, starts))
    pitches /= np.maximum(pitches.max(axis=1, keepdims=True), np.finfo(np.float32).tiny)
    spectra = np.add.reduceat(bands, starts) / lengths + np.linspace(0, TILT_DB, MEL_BANDS)
    timbre = TIMBRE_SCALE * scipy.fft.dct(spectra, norm="ortho")[:, :TIMBRE_VALUES]
    timbre[:, 1] *= -1  # so that it rises with brightness
    timbre[:, 0] = np.add.reduceat(levels, starts) / lengths[:, 0] - FLOOR_DB
    hop = HOP_SAMPLES / recording.rate
    rows = zip(
        pairwise([*starts.tolist(), len(levels)]),
        confidences.tolist(),
        (np.round(pitches.astype(float) / PITCH_STEP) * PITCH_STEP).round(2).tolist(),
        (np.round(timbre / TIMBRE_STEP).astype(int) * TIMBRE_STEP).tolist(),
        strict=True,
    )
    return SoundEvents(
        items=[
            SoundEvent(
                start=round(start * hop, 3),
                confidence=round(confidence, 2),
                loudness_start=round(float(levels[max(0, start - FLUX_FRAMES)]), 1),
                loudness_max=round(float(levels[max(0, start - FLUX_FRAMES) : stop].max()), 1),
                loudness_max_time=round(int(levels[start:stop].argmax()) * hop, 3),
                pitches=pitch,
                timbre=colour,
            )
            for (start, stop), confidence, pitch, colour in rows
        ],
        loudness_end=round(float(levels[-1]), 1),
    )
