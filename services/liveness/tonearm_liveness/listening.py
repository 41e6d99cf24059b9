"""Runs the crowd network over a recording of any length."""

from dataclasses import dataclass

import numpy as np
from onnxruntime import InferenceSession

from tonearm_liveness.features import BANDS, FRAMES_PER_STEP, MARGIN, STEP, Array, decibels, spectrogram
from tonearm_shared.audio.recording import Recording
from tonearm_shared.workers import report_progress

CHUNK_STEPS = 160
CONTEXT_STEPS = 8  # all that the network hears to either side of a step


@dataclass(frozen=True)
class Heard:
    """One row for each step of the recording."""

    crowd: Array  # logits
    textures: Array  # (steps, filters): the last convolution's output, averaged over the bands
    bands_db: Array  # (steps, bands)


def listen(network: InferenceSession, recording: Recording) -> Heard:
    steps, chunks = recording.length // STEP, []
    for first in range(0, steps, CHUNK_STEPS):
        start, stop = max(first - CONTEXT_STEPS, 0), min(first + CHUNK_STEPS + CONTEXT_STEPS, steps)
        samples = recording.read(start * STEP - MARGIN, stop * STEP + MARGIN)
        samples /= recording.rms
        picture = spectrogram(samples)
        logits, textures = network.run(None, {"spectrogram": picture[None]})
        bands_db = decibels(picture[0].reshape(-1, FRAMES_PER_STEP, BANDS).mean(axis=1))
        own = slice(first - start, first - start + CHUNK_STEPS)
        chunks.append([rows[own] for rows in (logits[0, 0], textures[0].T, bands_db)])
        report_progress(stop / steps)
    return Heard(*map(np.concatenate, zip(*chunks, strict=True)))
