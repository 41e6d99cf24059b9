"""The cheap pass: a small network over every step of a recording of any length."""

from dataclasses import dataclass

import numpy as np
from onnxruntime import InferenceSession

from tonearm_liveness.features import BANDS, HOP, MARGIN, STEP, decibels, spectrogram
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Flags, Floats
from tonearm_shared.dsp.chunks import chunks
from tonearm_shared.workers import report_progress

CHUNK_STEPS = 240
CONTEXT_STEPS = 8  # all that the network hears to either side of a step
AUDIBLE_DB = -42  # in a step's loudest band


@dataclass(frozen=True)
class Activations:
    """One row for each step of the recording."""

    crowd: Floats  # logits
    textures: Floats  # (steps, filters): the last convolution's output, averaged over the bands
    level_db: Floats  # of the loudest band, above white noise as strong as the track

    @property
    def audible(self) -> Flags:
        """Gaps and padding are no evidence, and must not move the track's ends."""
        return self.level_db > AUDIBLE_DB


def screen(network: InferenceSession, recording: Recording, hop: int = HOP) -> Activations:
    steps, parts = recording.length // STEP, []
    for read, core in chunks(steps, CHUNK_STEPS, CONTEXT_STEPS):
        samples = recording.read(read.start * STEP - MARGIN, read.stop * STEP + MARGIN)
        samples /= recording.rms
        channels = spectrogram(samples, hop)
        logits, textures = network.run(None, {"spectrogram": channels[None]})
        level_db = decibels(channels[0].reshape(-1, STEP // hop, BANDS).mean(axis=1).max(axis=1))
        parts.append([rows[core] for rows in (logits[0, 0], textures[0].T, level_db)])
        report_progress(read.stop / steps)
    return Activations(*map(np.concatenate, zip(*parts, strict=True)))
