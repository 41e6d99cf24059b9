"""Neighbouring windows that belong together, so that they can pool their evidence."""

from itertools import groupby, pairwise

import numpy as np

from tonearm_shared.spectra import Floats

CHANGE_COST = 2.5  # nats: a change of class must explain the windows this much better


def runs(probabilities: list[Floats]) -> list[list[int]]:
    """The indices of each run of one class, along the Viterbi path through each window's class probabilities."""
    if not probabilities:
        return []
    scores = np.log(np.maximum(probabilities, np.finfo(np.float32).tiny))
    for before, now in pairwise(scores):
        now += np.maximum(before, before.max() - CHANGE_COST)
    path = [scores[-1].argmax()]
    for row in scores[-2::-1]:
        path.append(path[-1] if row[path[-1]] >= row.max() - CHANGE_COST else row.argmax())
    path.reverse()
    return [list(run) for _, run in groupby(range(len(path)), path.__getitem__)]
