"""The evidence for each key over time: madmom's key network, and a chromagram."""

from pathlib import Path

import numpy as np

from tonearm_segments.key.tuning import BINS, tuned_spectra
from tonearm_segments.madmom.networks import key_network
from tonearm_segments.spectra.pitch import LOWEST_NOTE, OCTAVES, PITCH_FRAME, chroma, whiten
from tonearm_segments.spectra.spectrogram import RATE, madmom_filters
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.dsp.chunks import chunks
from tonearm_shared.dsp.filterbanks import semitone_filters

FRAME_SECONDS = 0.4  # twice madmom's, which halves the work and scores the same
FRAMES_PER_STEP = 8  # the network pools time by this much
STEP_SECONDS = FRAME_SECONDS * FRAMES_PER_STEP
CHUNK_STEPS, CONTEXT_STEPS = 120, 4  # each chunk has its own tuning, as the songs of a mix do
A_ABOVE_C = 9  # madmom's classes start at A
REGISTERS = (12, 24)  # semitones at which bass, tenor and treble part


class KeyActivations:
    def __init__(self, cache: Path) -> None:
        self._bands = madmom_filters(8192, 24, 65, 2100)[:BINS]
        self._semitones = semitone_filters(RATE, PITCH_FRAME, LOWEST_NOTE, 12 * OCTAVES)[:BINS]
        self._network = key_network(cache)

    def __call__(self, recording: Recording) -> Floats:
        """(steps, 5, 12) by pitch class: the network's major and minor logits, then chroma in three registers."""
        parts = []
        for steps, core in chunks(max(1, round(recording.duration / STEP_SECONDS)), CHUNK_STEPS, CONTEXT_STEPS):
            frames = np.arange(steps.start * FRAMES_PER_STEP, steps.stop * FRAMES_PER_STEP)
            magnitudes = tuned_spectra(recording, (frames + 0.5) * FRAME_SECONDS)
            logits = self._network(np.log10(1 + magnitudes @ self._bands)[None]).T.reshape(-1, 2, 12)
            notes = (
                whiten(np.log1p(magnitudes @ self._semitones)).reshape(len(logits), FRAMES_PER_STEP, -1).mean(axis=1)
            )
            registers = np.stack([chroma(part) for part in np.split(notes, REGISTERS, axis=1)], axis=1)
            parts.append(np.concatenate([np.roll(logits, A_ABOVE_C, axis=2), registers], axis=1)[core])
        return np.concatenate(parts)
