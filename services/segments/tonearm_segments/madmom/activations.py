"""How likely each 10 ms frame is to be a beat or a downbeat, by madmom's recurrent networks.

They teach Tonearm's own beat network, and serve a rhythm model that has none.
"""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tonearm_segments.madmom.networks import beat_network
from tonearm_segments.spectra.spectrogram import Spectrogram
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.dsp.chunks import chunks

FPS = 100
# Of madmom's eight networks, the best on GTZAN's training clips. It tracks beats there as well as all eight do.
NETWORK = 7
LOW_HZ, HIGH_HZ = 30, 17000
# Frame size at 44.1 kHz, bands an octave, and the frames over which a rise is measured.
RESOLUTIONS = ((1024, 3, 1), (2048, 6, 1), (4096, 12, 2))
ONSET_BANDS = (87, 92, 104, 118, 132)  # columns of the middle resolution's rises: kick, bass, voice, cymbals
CHUNK_FRAMES = 125 * FPS
CONTEXT_FRAMES = 4 * FPS


class MadmomActivations:
    def __init__(self, cache: Path, numbers: Sequence[int] = (NETWORK,)) -> None:
        self._spectrograms = [Spectrogram.like_madmom(size, bands, LOW_HZ, HIGH_HZ) for size, bands, _ in RESOLUTIONS]
        self._networks = [beat_network(number, cache) for number in numbers]

    def features(self, recording: Recording, frames: slice) -> Floats:
        """madmom's (frames, 314) input: log spectra at three resolutions, each followed by its rises."""
        count, columns = frames.stop - frames.start, []
        for spectrogram, (_, _, step) in zip(self._spectrograms, RESOLUTIONS, strict=True):
            # The longest frames overlap by 90%, so every other one can be interpolated.
            bands = spectrogram.at(recording, np.arange(frames.start, frames.stop + step, step) / FPS)
            if step > 1:
                bands = np.hstack([bands[:-1], (bands[:-1] + bands[1:]) / 2]).reshape(-1, bands.shape[1])
            levels = np.log(1 + bands[:count]) / math.log(10)  # NumPy vectorises log, but not log10 or log1p
            rises = np.zeros_like(levels)
            np.maximum(levels[step:] - levels[:-step], 0, out=rises[step:])
            columns += [levels, rises]
        return np.hstack(columns)

    def __call__(self, recording: Recording) -> Floats:
        """(frames, 6): the probabilities of a beat and of a downbeat, then onset strength in four bands."""
        parts = []
        for frames, core in chunks(int(np.ceil(recording.duration * FPS)), CHUNK_FRAMES, CONTEXT_FRAMES):
            features = self.features(recording, frames)
            outputs = [network.batch(features[:, None])[core, 0] for network in self._networks]
            _, other_beat, downbeat = np.mean(outputs, axis=0).T
            onsets = np.add.reduceat(features[core, : ONSET_BANDS[-1]], ONSET_BANDS[:-1], axis=1)
            parts.append(np.column_stack([other_beat + downbeat, downbeat, onsets]))
        return np.concatenate(parts)
