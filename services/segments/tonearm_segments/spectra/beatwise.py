"""A recording as one row a beat: the spectra that bars and sections are found from."""

from dataclasses import dataclass

import numpy as np

from tonearm_segments.spectra.pitch import LOWEST_NOTE, OCTAVES, PITCH_FRAME
from tonearm_segments.spectra.spectrogram import RATE, Spectrogram
from tonearm_segments.spectra.steps import Steps
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.dsp.chunks import chunks
from tonearm_shared.dsp.filterbanks import mel_filters, semitone_filters

MEL_FRAME, MEL_BANDS, MEL_HIGH_HZ = 2048, 80, 8000  # low bit rates keep little above that
MEL_FLOOR = 2e-3  # about 50 dB below a typical band at the reference level
COARSE_EDGES = np.array([0, 3, 7, 14, 24, 36, 50, 65])
QUARTERS, HALVES = np.arange(4) / 4 + 0.04, np.arange(2) / 2 + 0.25  # where in a beat the frames are centred
CHUNK_STEPS = 512


@dataclass(frozen=True)
class BeatSpectra:
    """Natural logarithms of magnitudes."""

    mel: Floats  # (steps, 80), the maximum over the step
    pattern: Floats  # (steps, 4, 8), broad bands in each quarter of the step
    pitch: Floats  # (steps, 2, 60), semitones in each half

    def __getitem__(self, steps: slice) -> "BeatSpectra":
        return BeatSpectra(self.mel[steps], self.pattern[steps], self.pitch[steps])


class BeatSpectrogram:
    """Places its frames within each step, so it needs a twentieth of the FFTs of a spectrogram pooled afterwards."""

    def __init__(self) -> None:
        self._mel = Spectrogram(MEL_FRAME, mel_filters(RATE, MEL_FRAME, MEL_BANDS, 30, MEL_HIGH_HZ))
        self._pitch = Spectrogram(PITCH_FRAME, semitone_filters(RATE, PITCH_FRAME, LOWEST_NOTE, 12 * OCTAVES))

    def __call__(self, recording: Recording, grid: Steps) -> BeatSpectra:
        starts, lengths, parts = grid.times[:, None], np.diff(grid.edges)[:, None], []
        for steps, _ in chunks(len(starts), CHUNK_STEPS, 0):
            mel = self._mel.at(recording, (starts[steps] + lengths[steps] * QUARTERS).ravel())
            mel = np.log(mel + MEL_FLOOR).reshape(-1, len(QUARTERS), MEL_BANDS)
            widths = np.diff(COARSE_EDGES, append=MEL_BANDS).astype(np.float32)
            pitch = np.log1p(self._pitch.at(recording, (starts[steps] + lengths[steps] * HALVES).ravel()))
            pattern = np.add.reduceat(mel, COARSE_EDGES, axis=2) / widths
            parts.append((mel.max(axis=1), pattern, pitch.reshape(len(mel), len(HALVES), -1)))
        return BeatSpectra(*map(np.concatenate, zip(*parts, strict=True)))
