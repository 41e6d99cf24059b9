"""Operations along the time axis (the first) that rhythm, key and structure all use."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from tonearm_segments.arrays import Flags, Floats, Ints


def chunks(length: int, size: int, margin: int) -> Iterator[tuple[slice, slice]]:
    """Cover a sequence with near-equal cores of at most `size` steps.

    Yields the steps to read, which add `margin` on each side where there is room, and the core's place among them.
    """
    edges = np.linspace(0, length, -(-length // size) + 1).astype(int).tolist()
    for start, stop in pairwise(edges):
        first = max(0, start - margin)
        yield slice(first, min(length, stop + margin)), slice(start - first, stop - first)


def before_and_after(values: Floats, width: int) -> tuple[Floats, Floats]:
    """At each step, the mean of the `width` steps before it and of the `width` from it on. Outside is zero."""
    steps = len(values)
    totals = np.zeros((steps + 2 * width, *values.shape[1:]), np.float32)
    np.cumsum(values, axis=0, out=totals[width + 1 : width + steps + 1])
    totals[width + steps + 1 :] = totals[width + steps]
    means = (totals[width:] - totals[:-width]) / width
    return means[:steps], means[width:]


def runs(flags: Flags) -> Ints:
    """(runs, 2): the start and stop of each unbroken run of true values."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def unit_rows(vectors: Floats, floor: float) -> Floats:
    """Rows scaled to unit length, except that those much shorter than `floor` stay near zero."""
    return vectors / np.sqrt(np.square(vectors).sum(axis=-1, keepdims=True) + floor**2)
