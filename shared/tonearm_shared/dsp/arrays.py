"""Array types, and small operations along the time axis."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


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
    lengths: Floats = np.sqrt(np.square(vectors).sum(axis=-1, keepdims=True) + floor**2)
    return vectors / lengths
