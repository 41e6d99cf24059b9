"""A seeded signal on which the exported network is held to the trained one."""

import numpy as np

from tonearm_liveness.features import RATE, STEP, Array

PROBE_STEPS = 20


def probe() -> Array:
    """A chord that noise gradually drowns, at an RMS of one."""
    seconds = np.arange(PROBE_STEPS * STEP) / RATE
    chord = sum(np.sin(2 * np.pi * hertz * seconds) for hertz in (220, 277, 330))
    samples = chord + np.random.default_rng(0).standard_normal(len(seconds)) * seconds / 4
    return (samples / samples.std()).astype(np.float32)
