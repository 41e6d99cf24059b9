"""Landmarks: hashes of pairs of peaks (Wang 2003), in a form that bears a small error of speed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tonearm_shared.dsp.arrays import Floats, Ints

MAX_GAP_FRAMES, MAX_GAP_BINS = 48, 64
KNEE_BIN = 96  # above it a cell is 1% of its frequency wide, so that speeds 1% apart cover all between them
ANCHOR_CELLS = 256
HASHES = ANCHOR_CELLS * 2 * MAX_GAP_BINS * MAX_GAP_FRAMES


def ranges(starts: NDArray[Any], counts: NDArray[Any]) -> NDArray[np.intp]:
    """`arange(start, start + count)` for each pair, end to end."""
    indices = np.repeat(starts - np.cumsum(counts) + counts, counts)
    indices += np.arange(len(indices))
    return indices


def landmarks(
    frames: Floats, bins: Floats, speeds: Floats | float = 1, pitches: Floats | float = 1
) -> tuple[Ints, Ints]:
    """The hash and the first peak's frame for every two peaks that lie close together. Peaks are in order of time.

    Columns of `speeds` and `pitches` give a row for each, as the peaks would be with that change undone.
    """
    starts = np.searchsorted(frames, frames + 1)
    counts = np.searchsorted(frames, frames + MAX_GAP_FRAMES + 1) - starts
    targets = ranges(starts, counts)
    rises = bins[targets] - np.repeat(bins - MAX_GAP_BINS, counts)
    near = np.flatnonzero((rises >= 0) & (rises < 2 * MAX_GAP_BINS))
    anchors = np.repeat(np.arange(len(frames)), counts)[near]
    gaps = (frames[targets[near]] - frames[anchors]) * speeds - 1
    rises = ((rises[near] - MAX_GAP_BINS) / pitches + MAX_GAP_BINS).clip(0, 2 * MAX_GAP_BINS - 1)

    bins = bins / pitches
    warped = np.where(bins < KNEE_BIN, bins, KNEE_BIN * (1 + np.log(bins / KNEE_BIN)))
    cells = np.minimum(warped.astype(np.int64), ANCHOR_CELLS - 1)
    shapes = cells[..., anchors] * 2 * MAX_GAP_BINS + rises.astype(np.int64)
    hashes = shapes * MAX_GAP_FRAMES + np.minimum(gaps.astype(np.int64), MAX_GAP_FRAMES - 1)
    return hashes, np.rint(frames * speeds).astype(np.int64)[..., anchors]
