"""mir_eval's measures, as this service reports them."""

import mir_eval
import numpy as np

from tonearm_segments.training.annotations import Annotation
from tonearm_segments.training.dataset import Example
from tonearm_shared.dsp.arrays import Floats

FRAME_SECONDS = 0.5
PUBLISHED_TOLERANCE_BEATS = 2


def boundary_f(truth: Floats, found: Floats, window: float) -> float:
    """F-measure of the boundaries between sections; the piece's two ends do not count."""
    return float(mir_eval.onset.f_measure(truth, found, window)[0]) if len(truth) and len(found) else 0.0


def pairwise_f(truth: Annotation, found: Annotation) -> float:
    spans = mir_eval.util.adjust_intervals(found.intervals, list(found.labels), t_max=truth.edges[-1])
    return float(mir_eval.segment.pairwise(truth.intervals, truth.labels, *spans, frame_size=FRAME_SECONDS)[2])


def nearest_steps(example: Example, seconds: Floats) -> Floats:
    times = example.piece.grid.times
    return np.interp(seconds, times, np.arange(len(times))).round()


def section_scores(example: Example, found: Annotation) -> dict[str, float]:
    if example.annotation.choruses_only:
        return {}
    truth, inner = example.annotation.edges[1:-1], found.edges[1:-1]
    in_beats = nearest_steps(example, truth), nearest_steps(example, inner)
    return {
        "F 0.5 s": boundary_f(truth, inner, 0.5),
        "F 3 s": boundary_f(truth, inner, 3),
        "F 2 beats": boundary_f(*in_beats, PUBLISHED_TOLERANCE_BEATS),
        "pairwise": pairwise_f(example.annotation, found),
    }
