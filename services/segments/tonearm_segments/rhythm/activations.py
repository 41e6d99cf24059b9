"""How likely each 10 ms frame is to be a beat or a downbeat, by a temporal convolutional network."""

import math

import numpy as np
from scipy.special import expit

from tonearm_segments.network import Network
from tonearm_segments.spectra.spectrogram import Spectrogram
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.dsp.chunks import chunks

FPS = 100
SPECTRA_PER_SECOND = 50
SPECTRA_PER_STEP = 2  # the network's trunk runs at half their rate
LEAD_SECONDS = 0.007  # by which an activation's peak comes before its beat
FRAMES_PER_STEP = FPS * SPECTRA_PER_STEP // SPECTRA_PER_SECOND
CHUNK_STEPS, CONTEXT_STEPS = 3200, 160  # the context is all that the network hears to either side
ONSET_BANDS = (0, 7, 30, 57)  # where kick, bass, voice and cymbals start
CURVES = 2 + len(ONSET_BANDS)  # the columns before the style
BEAT, DOWNBEAT = 0, 1  # the first two columns; a downbeat counts as a beat too


def levels_and_rises(magnitudes: Floats) -> Floats:
    """The network's input, from (..., frames, bands): logarithms, then how far each has risen since the last frame."""
    levels = np.log(1 + magnitudes) / math.log(10)  # NumPy vectorises log, but not log10 or log1p
    rises = np.zeros_like(levels)
    np.maximum(levels[..., 1:, :] - levels[..., :-1, :], 0, out=rises[..., 1:, :])
    return np.concatenate([levels, rises], axis=-1)


def count_steps(recording: Recording) -> int:
    return math.ceil(recording.duration * SPECTRA_PER_SECOND / SPECTRA_PER_STEP)


class BeatActivations:
    def __init__(self) -> None:
        self._spectrogram = Spectrogram.like_madmom(2048, 12, 30, 10500)

    def magnitudes(self, recording: Recording, steps: slice) -> Floats:
        frames = np.arange(steps.start * SPECTRA_PER_STEP, steps.stop * SPECTRA_PER_STEP)
        return self._spectrogram.at(recording, frames / SPECTRA_PER_SECOND)

    def __call__(self, recording: Recording, network: Network) -> Floats:
        """(frames, columns): the probabilities of a beat and a downbeat, onset strength in four bands, the style."""
        parts, repeats = [], FPS // SPECTRA_PER_SECOND
        for steps, core in chunks(count_steps(recording), CHUNK_STEPS, CONTEXT_STEPS):
            features = levels_and_rises(self.magnitudes(recording, steps))
            onsets = np.add.reduceat(features[:, features.shape[1] // 2 :], ONSET_BANDS, axis=1)
            logits, style = np.split(network(features), [2 * repeats], axis=1)
            columns = np.hstack([expit(logits).reshape(-1, 2), np.hstack([onsets, style]).repeat(repeats, axis=0)])
            parts.append(columns[core.start * FRAMES_PER_STEP : core.stop * FRAMES_PER_STEP])
        return np.concatenate(parts)[: math.ceil(recording.duration * FPS)]
