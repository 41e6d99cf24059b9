"""Overlapped chunks, by which a network reads a recording of any length in flat memory."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np


def chunks(length: int, size: int, margin: int) -> Iterator[tuple[slice, slice]]:
    """Cover a sequence with near-equal cores of at most `size` steps.

    Yields the steps to read, which add `margin` on each side where there is room, and the core's place among them.
    """
    edges = np.linspace(0, length, -(-length // size) + 1).astype(int).tolist()
    for start, stop in pairwise(edges):
        first = max(0, start - margin)
        yield slice(first, min(length, stop + margin)), slice(start - first, stop - first)
