"""The close pass: Whisper's encoder on a track's ends, and on what the cheap pass finds suspect."""

from dataclasses import dataclass

import numpy as np
from onnxruntime import InferenceSession
from scipy.ndimage import uniform_filter1d

from tonearm_liveness.features import STEP, WINDOW_STEPS, whisper_mel
from tonearm_liveness.screening import Activations
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats, Ints

END_WINDOWS = 2  # at each end
SUSPECT_WINDOWS, MOST_SUSPECT_WINDOWS = 2, 12
STEPS_PER_SUSPECT = 300  # a long recording gets more
SUSPECT_STEPS = 7  # over which the cheap pass's logits are averaged


@dataclass(frozen=True)
class Embeddings:
    steps: Ints  # which of the recording's steps, in order
    values: Floats  # (steps, features)


def choose_windows(crowd: Floats) -> Ints:
    """(windows, WINDOW_STEPS) places among the logits: all of a short track, else its ends and its suspects."""
    count, needed = len(crowd), -(-len(crowd) // WINDOW_STEPS)
    if needed <= 2 * END_WINDOWS + SUSPECT_WINDOWS:
        starts = np.linspace(0, max(count - WINDOW_STEPS, 0), needed).astype(int).tolist()
    else:
        end = END_WINDOWS * WINDOW_STEPS
        starts = [*range(0, end, WINDOW_STEPS), *range(count - end, count, WINDOW_STEPS)]
        suspicion = uniform_filter1d(crowd, SUSPECT_STEPS)
        for _ in range(min(max(count // STEPS_PER_SUSPECT, SUSPECT_WINDOWS), MOST_SUSPECT_WINDOWS)):
            suspicion[np.add.outer(starts, range(WINDOW_STEPS))] = -np.inf
            starts.append(np.clip(suspicion.argmax() - WINDOW_STEPS // 2, end, count - end - WINDOW_STEPS))
    places: Ints = np.add.outer(starts, range(WINDOW_STEPS)) % count  # less than a window is looped
    return places


def encode(encoder: InferenceSession, window: Floats) -> Floats:
    """(WINDOW_STEPS, features) of one window of a track that is scaled to an RMS of one."""
    return np.asarray(encoder.run(None, {"mel": whisper_mel(window)[None]})[0][0])


def head_features(activations: Activations, embeddings: Embeddings) -> Floats:
    return np.hstack([embeddings.values, activations.textures[embeddings.steps]], dtype=embeddings.values.dtype)


def examine(head: InferenceSession, activations: Activations, embeddings: Embeddings) -> Floats:
    """The crowd's logit at each embedded step."""
    features = head_features(activations, embeddings).astype(np.float32)
    return np.asarray(head.run(None, {"features": features[None]})[0][0, :, 0])


def embed(encoder: InferenceSession, recording: Recording, activations: Activations) -> Embeddings:
    audible = np.flatnonzero(activations.audible)
    windows = audible[choose_windows(activations.crowd[audible])]
    values = [
        encode(encoder, np.concatenate([recording.read(at, at + STEP) for at in steps * STEP]) / recording.rms)
        for steps in windows
    ]
    steps, firsts = np.unique(windows, return_index=True)
    return Embeddings(steps, np.concatenate(values)[firsts])
