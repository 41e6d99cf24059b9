"""A section's part in a song: from the probabilities of its steps, where it stands, how it returns and its level."""

from itertools import pairwise

import numpy as np

from tonearm_segments.structure.features import FormFeatures
from tonearm_shared.contract.segments import Function
from tonearm_shared.dsp.arrays import Floats, Ints

Named = tuple[Function, float] | None

FUNCTIONS: tuple[Function, ...] = ("intro", "verse", "chorus", "instrumental", "outro", "bridge")
MIN_CONFIDENCE = 0.35
SONG_SECONDS = (45, 600)
MIN_SECTIONS = 3
REGISTERS = (slice(0, 2), slice(2, 5), slice(5, 8))  # of the broad bands: bass, voice, cymbals


def section_means(values: Floats, edges: Ints) -> Floats:
    return np.stack([values[start:stop].mean(axis=0) for start, stop in pairwise(edges)])


def register_levels(piece: FormFeatures, edges: Ints) -> Floats:
    """(sections, registers) in nats."""
    bands = section_means(piece.spectra.pattern.mean(axis=1), edges)
    return np.column_stack([bands[:, register].mean(axis=1) for register in REGISTERS])


def function_features(piece: FormFeatures, edges: Ints, groups: list[int], by_steps: Floats | None) -> Floats:
    """(sections, features). The last are the logarithms of `by_steps`, which a network only has to correct."""
    times = piece.grid.edges[edges] / piece.duration
    shares, order = np.diff(times), np.arange(len(groups))
    alike = np.equal.outer(groups, groups)
    levels = register_levels(piece, edges)
    levels -= np.median(levels, axis=0)
    levels = np.tanh(levels / (2 * np.median(np.abs(levels), axis=0) + 0.1))
    counts = alike.sum(axis=1)
    first, last = np.where(alike, times[:-1], 1).min(axis=1), np.where(alike, times[1:], 0).max(axis=1)
    place = [times[:-1], order == 0, order == 1, order == order[-1], first, last, first == 0]
    returns = [counts == 1, np.log(counts), 3 * alike @ shares, np.log(shares / np.median(shares))]
    columns = [*place, *returns, levels, alike @ levels / counts[:, None]]
    if by_steps is not None:
        columns += [by_steps / (by_steps.max(axis=0) + 0.02), by_steps - shares @ by_steps]
        columns += [alike @ by_steps / counts[:, None], np.full(len(groups), piece.from_audio), np.log(by_steps + 1e-3)]
    return np.column_stack(columns).astype(np.float32)


def is_song(piece: FormFeatures, sections: int) -> bool:
    """Whether it has the length, the beat and the parts that functions are about."""
    lasts = SONG_SECONDS[0] <= piece.duration <= SONG_SECONDS[1]
    return bool(lasts and sections >= MIN_SECTIONS and piece.grid.is_beat.mean() >= 0.5)


def name_functions(probabilities: Floats) -> list[Named]:
    """The likeliest function of each section, or None where that is too unsure."""
    return [
        (FUNCTIONS[row.argmax()], float(row.max())) if row.max() >= MIN_CONFIDENCE else None for row in probabilities
    ]
