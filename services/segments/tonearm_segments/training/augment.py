"""Make a sequencer's spectra more like a band's, whose repeats are never exact and whose record is compressed."""

import numpy as np
from scipy.ndimage import gaussian_filter

from tonearm_segments.spectra.beatwise import COARSE_EDGES, MEL_BANDS, BeatSpectra
from tonearm_shared.dsp.arrays import Floats

OVERTONES = (0, 12, 19, 24, 28)  # semitones above a sung note
VOICE_NOTES = (12, 31)  # C3 to G4, in semitones above C2
LINE_BEATS = 3


def wander(random: np.random.Generator, shape: tuple[int, ...], smoothing: tuple[float, ...]) -> Floats:
    noise = gaussian_filter(random.standard_normal(shape, np.float32), smoothing)
    return np.asarray(noise / noise.std())


def ring(log_spectra: Floats, tail: float) -> Floats:
    """A room: each frame keeps a share of the one before it."""
    frames = log_spectra.reshape(-1, log_spectra.shape[-1]).copy()
    frames[1:] = np.logaddexp(frames[1:], frames[:-1] + np.log(tail))
    return frames.reshape(log_spectra.shape)


def augment(spectra: BeatSpectra, random: np.random.Generator) -> BeatSpectra:
    """Add a room, a compressor, uneven playing and a singer who takes liberties."""
    steps, tail = len(spectra.mel), random.uniform(0.01, 0.5)
    level = np.log(np.exp(spectra.mel).mean(axis=1))
    gain = random.uniform(0, 0.8) * (np.median(level) - level).clip(-2, 1.5)
    gain += random.uniform(0, 0.12) * wander(random, (steps,), (8,))

    uneven = random.uniform(0.05, 0.35)
    colour = uneven * wander(random, spectra.mel.shape, (0.7, 4))
    mel = ring(spectra.mel, tail**2) + gain[:, None] + colour + uneven * wander(random, spectra.mel.shape, (0, 0.5))
    pattern = ring(spectra.pattern, tail) + (gain[:, None] + colour[:, COARSE_EDGES])[:, None]
    pattern += uneven * wander(random, pattern.shape, (0, 0, 0.7))

    pitch = np.expm1(spectra.pitch) * np.exp(gain)[:, None, None]
    pitch *= np.exp(1.3 * uneven * wander(random, pitch.shape, (0.3, 0.3, 0.5)))
    singing = random.uniform(0, 1) * (wander(random, (steps,), (LINE_BEATS,)) > -0.3)
    notes = random.integers(*VOICE_NOTES, (steps, 2, 1))
    for number, overtone in enumerate(OVERTONES, 1):
        voice = np.exp(-((np.arange(pitch.shape[-1]) - notes - overtone) ** 2))
        pitch += voice * (singing * np.median(pitch.max(axis=2)) / number)[:, None, None]
    mel += 0.4 * singing[:, None] * np.hanning(MEL_BANDS)
    pattern += 0.4 * singing[:, None, None] * np.hanning(len(COARSE_EDGES))
    return BeatSpectra(*(part.astype(np.float32) for part in (mel, pattern, np.log1p(pitch))))
