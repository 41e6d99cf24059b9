"""A recording as one row a beat: the time base and the spectra that bars and sections are found from."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from tonearm_segments.arrays import Flags, Floats
from tonearm_segments.filterbanks import semitone_filters
from tonearm_segments.rhythm.activations import FPS
from tonearm_segments.rhythm.periodicity import PERIODS
from tonearm_segments.sequences import chunks
from tonearm_segments.spectrogram import RATE, Spectrogram
from tonearm_shared.audio.recording import Recording
from tonearm_shared.spectra import mel_filters

STEP_WITHOUT_BEATS_SECONDS = 0.5
LONGEST_BEAT_SECONDS = 1.1 * PERIODS[-1] / FPS
MEL_FRAME, MEL_BANDS, MEL_HIGH_HZ = 2048, 80, 8000  # low bit rates keep little above that
MEL_FLOOR = 2e-3  # about 50 dB below a typical band at the reference level
COARSE_EDGES = np.array([0, 3, 7, 14, 24, 36, 50, 65])
PITCH_FRAME, LOWEST_NOTE, OCTAVES = 4096, 36, 5  # from C2
QUARTERS, HALVES = np.arange(4) / 4 + 0.04, np.arange(2) / 2 + 0.25  # where in a beat the frames are centred
CHUNK_STEPS = 512


@dataclass(frozen=True)
class Grid:
    """Steps that cover a recording: its beats, and even steps wherever it has none."""

    edges: Floats  # seconds; step i lasts from edges[i] to edges[i + 1]
    is_beat: Flags

    @classmethod
    def of(cls, beats: Floats, duration: float) -> Self:
        step = float(np.median(np.diff(beats))) if len(beats) > 1 else STEP_WITHOUT_BEATS_SECONDS
        starts = [beats]
        for index, (start, end) in enumerate(pairwise([0.0, *beats, duration])):
            if end - start > LONGEST_BEAT_SECONDS or not len(beats):
                starts.append(np.linspace(start, end, max(1, round((end - start) / step)), endpoint=False)[index > 0 :])
        times = np.unique(np.concatenate(starts))
        return cls(np.append(times, duration), np.isin(times, beats))

    @property
    def times(self) -> Floats:
        return self.edges[:-1]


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

    def __call__(self, recording: Recording, grid: Grid) -> BeatSpectra:
        starts, lengths, parts = grid.times[:, None], np.diff(grid.edges)[:, None], []
        for steps, _ in chunks(len(starts), CHUNK_STEPS, 0):
            mel = self._mel.at(recording, (starts[steps] + lengths[steps] * QUARTERS).ravel())
            mel = np.log(mel + MEL_FLOOR).reshape(-1, len(QUARTERS), MEL_BANDS)
            widths = np.diff(COARSE_EDGES, append=MEL_BANDS).astype(np.float32)
            pitch = np.log1p(self._pitch.at(recording, (starts[steps] + lengths[steps] * HALVES).ravel()))
            pattern = np.add.reduceat(mel, COARSE_EDGES, axis=2) / widths
            parts.append((mel.max(axis=1), pattern, pitch.reshape(len(mel), len(HALVES), -1)))
        return BeatSpectra(*map(np.concatenate, zip(*parts, strict=True)))


def stand_out(pitch: Floats) -> Floats:
    """How far each semitone (last axis) stands above its neighbours: the notes, with little of the timbre."""
    semitones = np.arange(pitch.shape[-1])
    nearby = (np.abs(semitones[:, None] - semitones) <= 3).astype(np.float32)
    return np.maximum(0, pitch - pitch @ (nearby / nearby.sum(axis=0)))


def chroma(notes: Floats) -> Floats:
    """Fold the last axis, whole octaves of semitones from a C, into twelve pitch classes."""
    return notes.reshape(*notes.shape[:-1], -1, 12).sum(axis=-2)
