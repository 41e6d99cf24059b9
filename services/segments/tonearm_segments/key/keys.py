"""Key, from a linear model that treats all twelve tonics alike."""

import numpy as np
from scipy.special import softmax

from tonearm_segments.key.activations import STEP_SECONDS
from tonearm_segments.network import Network
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.keys import KEYS, Key

FROM_EACH_TONIC = (np.arange(12)[:, None] + np.arange(12)) % 12
MIN_CONFIDENCE = 0.2
MIN_TONALITY = 0.11  # noise and drums stay below it


def key_features(activations: Floats) -> Floats:
    """(24, features): a span's mean activations as seen from each tonic, with separate columns for major and minor."""
    mean = activations.mean(axis=0)
    logits, profiles = mean[:2] - mean[:2].mean(), mean[2:] - mean[2:].mean(axis=1, keepdims=True)
    profiles = profiles / (profiles.std(axis=1, keepdims=True) + 0.02)
    rotated = np.hstack(list(profiles[:, FROM_EACH_TONIC]))
    # A note that is missing has a weight of its own: a blues has both thirds, and a plain major key only one.
    by_mode = np.kron(np.eye(2), np.column_stack([rotated, np.minimum(rotated, 0), np.ones(12)]))
    return np.column_stack([logits.ravel(), logits[::-1].ravel(), by_mode]).astype(np.float32)


def tonality(activations: Floats) -> float:
    """How unevenly the treble's pitch classes are used from moment to moment."""
    return float(activations[:, -1].std(axis=1).mean())


def find_key(activations: Floats, start: float, end: float, network: Network) -> tuple[Key, float] | None:
    """The key between two times in seconds and its probability, or None if no key stands out."""
    first = min(round(start / STEP_SECONDS), len(activations) - 1)
    span = activations[first : max(first + 1, round(end / STEP_SECONDS))]
    probabilities = softmax(network(key_features(span))[:, 0])
    if probabilities.max() < MIN_CONFIDENCE or tonality(span) < MIN_TONALITY:
        return None
    return KEYS[probabilities.argmax()], float(probabilities.max())
