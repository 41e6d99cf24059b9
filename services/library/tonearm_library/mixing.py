"""Ordering a set so that each track mixes into the next."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from tonearm_shared.contract.tracks import Track
from tonearm_shared.dsp.arrays import Floats, Ints
from tonearm_shared.keys import KEYS, Key
from tonearm_shared.workers import checkpoint

TEMPO_TOLERANCE = 0.06
TEMPO_FACTORS = (0.5, 1, 2)
WHEEL_HOURS = 12
ENERGY_STEP = 0.2  # the change in energy that costs as much as one step in key, or the whole tolerance in tempo
CLASH_COST = 4.0  # for keys or tempos that do not mix at all
UNKNOWN_STEPS = 2.0
MIN_GAIN = 1e-9

T = TypeVar("T", bound=Track)


def transition_costs(tracks: Sequence[Track]) -> Floats:
    """(tracks, tracks), in steps, and the same in both directions."""

    def differences(values: Sequence[float | None]) -> Floats:
        known = np.array(values, float)
        return np.asarray(np.abs(known[:, None] - known))

    keys = [Key.parse(track.camelot) if track.camelot else None for track in tracks]
    hours = differences([key and key.hour for key in keys])
    key_steps = np.minimum(hours, WHEEL_HOURS - hours) + differences([key and KEYS.index(key) // 12 for key in keys])
    octaves = differences([np.log2(track.tempo) if track.tempo else None for track in tracks])
    tempo_steps = np.minimum(octaves, np.abs(octaves - 1)) / np.log2(1 + TEMPO_TOLERANCE)
    costs: Floats = np.nan_to_num(differences([track.energy for track in tracks]) / ENERGY_STEP, nan=1)
    for steps in (np.nan_to_num(each, nan=UNKNOWN_STEPS) for each in (key_steps, tempo_steps)):
        costs += steps + CLASH_COST * (steps > 1)
    return costs


def shortest_path(costs: Floats, first: int) -> Ints:
    """Through all, from `first`: each time to the nearest, and then stretches are reversed while that helps (2-opt)."""
    count = len(costs)
    path, is_free = np.full(count + 1, count), np.ones(count, bool)
    for place in range(count):
        path[place] = np.argmin(np.where(is_free, costs[path[place - 1]], np.inf)) if place else first
        is_free[path[place]] = False
    costs = np.pad(costs, (0, 1))  # the path may end anywhere
    has_improved = True
    while has_improved:
        checkpoint()
        has_improved = False
        for start in range(1, count - 1):
            before, head, tails, afters = path[start - 1], path[start], path[start:-1], path[start + 1 :]
            gains = costs[before, head] + costs[tails, afters] - costs[before, tails] - costs[head, afters]
            if gains.max() > MIN_GAIN:
                stop = start + int(gains.argmax()) + 1
                path[start:stop], has_improved = path[start:stop][::-1].copy(), True
    return path[:-1]


def in_mix_order(tracks: Sequence[T], *, keep_first: bool = False) -> list[T]:
    """It opens with the calmest track, unless the first is to stay."""
    if not tracks:
        return []
    first = 0 if keep_first else int(np.argmin([1 if track.energy is None else track.energy for track in tracks]))
    return [tracks[index] for index in shortest_path(transition_costs(tracks), first)]
