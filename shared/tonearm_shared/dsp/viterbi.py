"""The likeliest path through a sequence of states (Viterbi, 1967)."""

import numpy as np

from tonearm_shared.dsp.arrays import Floats, Ints


def viterbi(scores: Floats, transitions: Floats, initial: Floats | None = None, final: Floats | None = None) -> Ints:
    """The state at each step of the path with the highest total, where ties go to the lower state.

    All are log-likelihoods: `scores` is (steps, states) and `transitions` is (from, to), with -inf for a move that
    cannot be made. `initial` and `final` (states,) are added at the first step and the last.
    """
    path = np.zeros(len(scores), np.intp)
    if not len(scores):
        return path
    came_from = np.empty(scores.shape, np.intp)
    arrivals, states = np.ascontiguousarray(transitions.T, np.float64), np.arange(scores.shape[1])
    best = scores[0] + (0 if initial is None else initial)
    for step in range(1, len(scores)):
        options = arrivals + best
        came_from[step] = previous = options.argmax(axis=1)
        best = options[states, previous] + scores[step]
    path[-1] = np.argmax(best + (0 if final is None else final))
    for step in range(len(scores) - 1, 0, -1):
        path[step - 1] = came_from[step, path[step]]
    return path


def switching(states: int, cost: float) -> Floats:
    """Transitions in which staying is free and any change of state costs `cost` nats."""
    return cost * (np.eye(states) - 1)
