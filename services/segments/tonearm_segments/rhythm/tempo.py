"""Tempo as the slope of a line through beat times, which is far finer than any one interval."""

import numpy as np

from tonearm_shared.dsp.arrays import Floats, runs

SPAN_BEATS = 4
STEADY = 0.025  # a span within this of the commonest one belongs to the prevailing tempo
MIN_BEATS = 4
EXACT_SECONDS, MIN_EXACT_BEATS = 1e-9, 12


def exact_stretches(beats: Floats) -> list[slice]:
    """The beats that were put on a line, as those of machine-timed music are."""
    even = runs(np.abs(np.diff(beats, 2)) < EXACT_SECONDS).tolist()
    return [slice(start, stop + 2) for start, stop in even if stop + 2 - start >= MIN_EXACT_BEATS]


def fit_tempo(beats: Floats) -> tuple[float, float] | None:
    """The prevailing BPM, and the share of spans near it; None for too few beats.

    One slope is fitted to all steady runs, each with its own offset, so that a pause or a skipped beat costs nothing.
    """
    if len(beats) < MIN_BEATS:
        return None
    span = min(SPAN_BEATS, len(beats) - 1)
    lengths = beats[span:] - beats[:-span]
    ranked = np.sort(lengths)
    alike = np.searchsorted(ranked, ranked * (1 + STEADY)) - np.searchsorted(ranked, ranked * (1 - STEADY))
    deviation = np.abs(lengths / (commonest := ranked[alike == alike.max()])[(len(commonest) - 1) // 2] - 1)
    steadiness = float(np.mean(deviation <= 2 * STEADY))
    for line in exact_stretches(beats):
        if line.stop - line.start > steadiness * len(beats) / 2 and deviation[line.start] <= STEADY:
            return 60 / float(beats[line.start + 1] - beats[line.start]), steadiness
    covariance = variance = 0.0
    for start, stop in runs(deviation <= STEADY):
        times = beats[start : stop + span]
        counts = np.arange(len(times)) - (len(times) - 1) / 2
        covariance += float(counts @ (times - times.mean()))
        variance += float(counts @ counts)
    return 60 * variance / covariance, steadiness
