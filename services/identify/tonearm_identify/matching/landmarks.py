"""Landmarks: hashes of pairs of peaks (Wang 2003), in a form that bears a small error of speed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_GAP_FRAMES, MAX_GAP_BINS = 48, 64
KNEE_BIN = 96  # above it a cell is 1% of its frequency wide, so that speeds 1% apart cover all between them
ANCHOR_CELLS = 256
HASHES = ANCHOR_CELLS * 2 * MAX_GAP_BINS * MAX_GAP_FRAMES


def ranges(starts: NDArray[Any], counts: NDArray[Any]) -> NDArray[np.intp]:
    """`arange(start, start + count)` for each pair, end to end."""
    indices = np.repeat(starts - np.cumsum(counts) + counts, counts)
    indices += np.arange(len(indices))
    return indices


def landmarks(frames: NDArray[np.float64], bins: NDArray[np.float64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The hash and the first peak's frame for every two peaks that lie close together. Peaks are in order of time."""
    starts = np.searchsorted(frames, frames + 1)
    counts = np.searchsorted(frames, frames + MAX_GAP_FRAMES + 1) - starts
    targets = ranges(starts, counts)
    rises = bins[targets] - np.repeat(bins - MAX_GAP_BINS, counts)
    near = np.flatnonzero((rises >= 0) & (rises < 2 * MAX_GAP_BINS))
    anchors = np.repeat(np.arange(len(frames)), counts)[near]
    gaps = frames[targets[near]] - frames[anchors] - 1

    warped = np.where(bins < KNEE_BIN, bins, KNEE_BIN * (1 + np.log(bins / KNEE_BIN)))
    cells = np.minimum(warped.astype(np.int64), ANCHOR_CELLS - 1)
    pitches = cells[anchors] * 2 * MAX_GAP_BINS + rises[near].astype(np.int64)
    hashes = pitches * MAX_GAP_FRAMES + np.minimum(gaps.astype(np.int64), MAX_GAP_FRAMES - 1)
    return hashes, np.rint(frames).astype(np.int64)[anchors]
