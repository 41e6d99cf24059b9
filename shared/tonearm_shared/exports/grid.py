"""A DJ's beat grid: as few stretches of constant tempo as will follow the beats."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

TOLERANCE_SECONDS = 0.03
STEADY_SHARE = 0.9  # a tracker wanders in a breakdown, and a sequenced track should still get one tempo
SLOWEST_BPM = 40  # a longer beat is a pause, through which the tempo before it runs on
BPM_DIGITS = 2
MINUTE_SECONDS = 60


class Marker(NamedTuple):
    time: float
    bpm: float
    position: int  # in the bar, from 1


def steady(beats: np.ndarray, phases: np.ndarray, per_bar: int) -> Marker | None:
    """The one marker that fits nearly every beat and its place in the bar, if there is one."""
    counts = np.arange(len(beats))
    fits = np.ones(len(beats), bool)
    for _ in range(2):  # the second fit leaves out the strays
        period, first = np.polyfit(counts[fits], beats[fits], 1)
        errors = np.abs(first + period * counts - beats)
        fits = errors <= max(TOLERANCE_SECONDS, np.quantile(errors, STEADY_SHARE))
    phase = int(np.bincount(phases).argmax())
    if np.mean((errors <= TOLERANCE_SECONDS) & (phases == phase)) < STEADY_SHARE:
        return None
    bpm = round(float(MINUTE_SECONDS / period), BPM_DIGITS)
    first = float(np.mean(beats[fits] - counts[fits] * MINUTE_SECONDS / bpm))  # shares out the rounding's drift
    if first < -TOLERANCE_SECONDS:
        first, phase = first + MINUTE_SECONDS / bpm, (phase + 1) % per_bar
    return Marker(max(first, 0.0), bpm, phase + 1)


def corners(beats: np.ndarray, fixed: list[int]) -> list[int]:
    """The beats where the tempo must change (Douglas-Peucker), together with `fixed`."""
    found, spans = set(fixed), list(pairwise(fixed))
    while spans:
        first, last = spans.pop()
        period = MINUTE_SECONDS / bpm_between(beats, first, last)
        errors = np.abs(beats[first] + period * np.arange(last - first) - beats[first:last])
        if errors.max() > TOLERANCE_SECONDS:
            found.add(worst := first + int(errors.argmax()))
            spans += [(first, worst), (worst, last)]
    return sorted(found)


def bpm_between(beats: np.ndarray, first: int, last: int) -> float:
    bpm = MINUTE_SECONDS * (last - first) / float(beats[last] - beats[first])
    return max(round(bpm, BPM_DIGITS), 10**-BPM_DIGITS)


def beat_grid(times: list[float], positions: list[int], per_bar: int) -> list[Marker]:
    if len(times) < 2:
        return []
    beats = np.array(times)
    # The position that each beat implies for the first; it changes after a bar of odd length.
    phases = (np.array(positions) - 1 - np.arange(len(beats))) % per_bar
    if marker := steady(beats, phases, per_bar):
        return [marker]
    fixed = sorted({0, *(np.flatnonzero(np.diff(phases)) + 1).tolist(), len(beats) - 1})
    markers = [Marker(times[a], bpm_between(beats, a, b), positions[a]) for a, b in pairwise(corners(beats, fixed))]
    return [marker for marker in markers if marker.bpm >= SLOWEST_BPM]
