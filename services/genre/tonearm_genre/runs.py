"""Neighbouring windows that belong together, so that they can pool their evidence."""

from itertools import groupby

import numpy as np

from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.dsp.viterbi import switching, viterbi

CHANGE_COST = 2.5  # nats: a change of class must explain the windows this much better


def runs(probabilities: list[Floats]) -> list[list[int]]:
    """The indices of each run of one class, along the Viterbi path through each window's class probabilities."""
    if not probabilities:
        return []
    scores = np.log(np.maximum(probabilities, np.finfo(np.float32).tiny))
    path = viterbi(scores, switching(scores.shape[1], CHANGE_COST))
    return [list(run) for _, run in groupby(range(len(path)), path.__getitem__)]
