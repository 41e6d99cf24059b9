"""Where a recording sounds, whatever its level."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tonearm_shared.audio.loudness import STEP_SECONDS
from tonearm_shared.audio.recording import SILENT_PEAK, Recording
from tonearm_shared.dsp.arrays import Flags, Floats, runs

Span = tuple[float, float]

MIN_GAP_SECONDS = 5.0
LOUD_STEPS = 20  # the loudest two seconds set the level, so that no length of silence can move it
SILENT_BELOW = 10 ** (-55 / 10)  # a step is silent under this share of their power
HISS_BELOW = 10 ** (-30 / 10)  # and may be hiss under this one
HISS_SWING = 10 ** (3 / 10)  # the most by which the steps of hiss differ
STEPS_PER_READ = 600


def sounding_spans(recording: Recording, min_gap: float = MIN_GAP_SECONDS) -> list[Span]:
    """Start and end in seconds of the stretches between silences of `min_gap` or more. Both ends are trimmed."""
    power = recording.power if len(recording.power) else _power(recording)
    if recording.levels.peak < SILENT_PEAK or not power.any():
        return []
    loud = float(np.sort(power)[-LOUD_STEPS:].mean())
    floor = max(loud * SILENT_BELOW, (SILENT_PEAK / 2) ** 2)
    steps = runs((power > min(floor, float(power.max()) / 2)) & ~_is_hiss(power, loud * HISS_BELOW))
    # Sound may fill only a part of its first and last steps, so these gaps are short by up to two steps.
    spans: list[Span] = []
    for group in np.split(steps, np.flatnonzero((steps[1:, 0] - steps[:-1, 1] + 2) * STEP_SECONDS >= min_gap) + 1):
        start, end = _edges(recording, int(group[0, 0]), floor)[0], _edges(recording, int(group[-1, 1]) - 1, floor)[1]
        if group[-1, 1] == len(power):  # a last part of a step has no power of its own
            end = recording.length / recording.rate
        spans.append((spans.pop()[0] if spans and start - spans[-1][1] < min_gap else start, end))
    return spans


def _is_hiss(power: Floats, ceiling: float) -> Flags:
    """The steps of any faint sound that stays level for as long as a gap, as tape hiss and hum do."""
    if np.count_nonzero(power < ceiling) < (size := round(MIN_GAP_SECONDS / STEP_SECONDS)):
        return np.zeros(len(power), bool)
    windows = sliding_window_view(power, size)
    is_level = windows.max(axis=1) < np.minimum(ceiling, HISS_SWING * windows.min(axis=1))
    return np.convolve(is_level, np.ones(size)) > 0


def _edges(recording: Recording, step: int, floor: float) -> Span:
    """The times of the first and last samples that sound within one step."""
    size = round(STEP_SECONDS * recording.rate)
    first = round(step * STEP_SECONDS * recording.rate)
    loud = np.flatnonzero(np.square(recording.read(first, first + size)) > floor)
    start, stop = (int(loud[0]), int(loud[-1]) + 1) if len(loud) else (0, size)
    return (first + start) / recording.rate, min(first + stop, recording.length) / recording.rate


def _power(recording: Recording) -> Floats:
    """Of each step, for samples that did not pass the decoder's meter."""
    size = round(STEP_SECONDS * recording.rate)
    steps = -(-recording.length // size)
    power = np.zeros(steps, np.float32)
    for at in range(0, steps, STEPS_PER_READ):
        stop = min(steps, at + STEPS_PER_READ)
        power[at:stop] = recording.read(at * size, stop * size).reshape(-1, size).var(axis=1)
    return power
