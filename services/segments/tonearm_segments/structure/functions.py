"""A section's part in a pop song, from where it stands, how often it returns and how full it sounds."""

from itertools import pairwise
from typing import get_args

import numpy as np
from scipy.special import softmax

from tonearm_segments.network import Network
from tonearm_segments.spectra.beatwise import BeatSpectra
from tonearm_segments.spectra.steps import Steps
from tonearm_shared.contract.segments import Function
from tonearm_shared.dsp.arrays import Floats, Ints

FUNCTIONS: tuple[Function, ...] = tuple(name for name in get_args(Function) if name != "silence")
MIN_CONFIDENCE = 0.5
SONG_SECONDS = (60, 600)
MIN_SECTIONS = 4
REGISTERS = (slice(0, 2), slice(2, 5), slice(5, 8))  # of the broad bands: bass, voice, cymbals


def function_features(grid: Steps, spectra: BeatSpectra, edges: Ints, groups: list[int]) -> Floats:
    """(sections, features)."""
    times = grid.edges[edges] / grid.edges[-1]
    shares, order = np.diff(times), np.arange(len(groups))
    alike = np.equal.outer(groups, groups)
    bands = np.stack([spectra.pattern[start:stop].mean(axis=(0, 1)) for start, stop in pairwise(edges)])
    levels = np.column_stack([bands[:, register].mean(axis=1) for register in REGISTERS])
    levels -= np.median(levels, axis=0)
    levels = np.tanh(levels / (2 * np.median(np.abs(levels), axis=0) + 0.1))
    counts = alike.sum(axis=1)
    first, last = np.where(alike, times[:-1], 1).min(axis=1), np.where(alike, times[1:], 0).max(axis=1)
    place = [times[:-1], order == 0, order == 1, order == order[-1], first, last, first == 0]
    returns = [counts == 1, np.log(counts), 3 * alike @ shares, np.log(shares / np.median(shares))]
    return np.column_stack([*place, *returns, levels, alike @ levels / counts[:, None]]).astype(np.float32)


def name_functions(
    grid: Steps, spectra: BeatSpectra, edges: Ints, groups: list[int], network: Network | None
) -> list[tuple[Function, float] | None]:
    """None where no function is likelier than not, and throughout anything that is not shaped like a song.

    A model trained on letters alone has no network for this.
    """
    repeats = len(set(groups)) < len(groups)
    shaped = len(groups) >= MIN_SECTIONS and repeats and SONG_SECONDS[0] <= grid.edges[-1] <= SONG_SECONDS[1]
    if network is None or not shaped or grid.is_beat.mean() < 0.5:
        return [None] * len(groups)
    probabilities = softmax(network(function_features(grid, spectra, edges, groups)), axis=-1)
    return [
        (FUNCTIONS[row.argmax()], float(row.max())) if row.max() >= MIN_CONFIDENCE else None for row in probabilities
    ]
