"""Semitone spectra, and the chromagram that they fold into."""

import numpy as np

from tonearm_shared.dsp.arrays import Floats

PITCH_FRAME, LOWEST_NOTE, OCTAVES = 4096, 36, 5  # from C2


def whiten(pitch: Floats) -> Floats:
    """How far each semitone (last axis) stands above its neighbours: the notes, with little of the timbre."""
    semitones = np.arange(pitch.shape[-1])
    nearby = (np.abs(semitones[:, None] - semitones) <= 3).astype(np.float32)
    return np.asarray(np.maximum(0, pitch - pitch @ (nearby / nearby.sum(axis=0))))


def chroma(notes: Floats) -> Floats:
    """Fold the last axis, whole octaves of semitones from a C, into twelve pitch classes."""
    return np.asarray(notes.reshape(*notes.shape[:-1], -1, 12).sum(axis=-2))
