"""What the boundary network sees at each beat: change and repetition, which hardly depend on the instruments.

Local change follows Foote (2000), and change in what a passage repeats follows Serrà et al. (2012).
"""

import numpy as np

from tonearm_segments.spectra.beatwise import COARSE_EDGES, MEL_BANDS, BeatSpectra
from tonearm_segments.structure.features import FormFeatures
from tonearm_segments.structure.similarity import by_lag, running
from tonearm_shared.dsp.arrays import Floats, before_and_after

CHANGE_WIDTHS = (2, 4, 8, 16, 32)  # beats on each side
REPEAT_WIDTHS = (4, 16)
LEVEL_WIDTHS = (1, 4, 16)
PHRASE_LAGS = np.array([4, 8, 16, 32, -4, -8, -16, -32])
SHORTEST_REPEAT = 3  # beats; below it, a lag only shows that a sound goes on
EDGE_SECONDS = 10.0
AUDIBLE_BEATS = 8
FAINTEST_CHANGE = (0.10, 0.14)  # nats in a mel band: steady noise stays below one, and real boundaries pass both


def standardise(curves: list[Floats]) -> Floats:
    stacked = np.column_stack(curves)
    return np.asarray((stacked - stacked.mean(axis=0)) / (stacked.std(axis=0) + 0.02))


def change(view: Floats) -> Floats:
    """Distance between the mean sound before and after each beat: a checkerboard kernel at several sizes."""
    sides = (before_and_after(view, width) for width in CHANGE_WIDTHS)
    distances = [np.linalg.norm(after - before, axis=1) for before, after in sides]
    # Standardised, even noise has peaks, so one distance is also given as it is.
    return np.column_stack([standardise(distances), 4 * (distances[CHANGE_WIDTHS.index(16)] - 0.5)])


def repetition(view: Floats) -> Floats:
    """Whether repeats begin or end at each beat, anywhere in the piece and at the lags of usual phrases."""
    lags = np.array(by_lag(view), np.float32)
    lags[:, :SHORTEST_REPEAT] = lags[:, 1 - SHORTEST_REPEAT :] = 0
    curves, phrases = [], []
    for width in REPEAT_WIDTHS:
        means = running(np.add, np.pad(lags, ((width, width - 1), (0, 0))), width)
        means /= width
        before, after = slice(0, -width), slice(width, None)
        phrases += [means[side, PHRASE_LAGS % len(view)] for side in (before, after)]
        np.square(np.maximum(means, 0, out=means), out=means)  # keeps true repeats, and drops mere similarity
        rise, best = means[after] - means[before], means.max(axis=1)
        spread = np.sqrt(np.einsum("ij,ij->i", rise, rise) / len(view))
        curves += [4 * spread, rise.max(axis=1), -rise.min(axis=1), best[before], best[after]]
    short_before, short_after = phrases[:2]
    return np.column_stack([standardise(curves), 2 * (short_after - short_before)])


def levels(spectra: BeatSpectra) -> Floats:
    """The beat-pooled log-mel spectrogram in broad bands: how each rises or falls, and its relative level."""
    bands = np.add.reduceat(spectra.mel, COARSE_EDGES, axis=1) / np.diff(COARSE_EDGES, append=MEL_BANDS)
    bands = bands - np.median(bands, axis=0)
    bands /= np.abs(bands).mean() + 0.2
    rises = [after - before for before, after in (before_and_after(bands, width) for width in LEVEL_WIDTHS)]
    return 2 * np.tanh(np.column_stack([*rises, bands.mean(axis=1)]) / 2)


def novelty_features(piece: FormFeatures) -> Floats:
    """(steps, features): how each view changes and repeats, how the level moves, and how near the ends are."""
    columns = [feature(view) for view in piece.views for feature in (change, repetition)]
    ends = [np.exp(-seconds / EDGE_SECONDS) for seconds in (piece.grid.times, piece.duration - piece.grid.times)]
    return np.column_stack([*columns, levels(piece.spectra), *ends]).clip(-5, 5).astype(np.float32)


def pace(piece: FormFeatures) -> Floats:
    """Octaves below 120 BPM."""
    return np.asarray(np.log2(2 * np.gradient(piece.grid.times).clip(0.25, 1.2)))


def audible(spectra: BeatSpectra) -> Floats:
    """0 to 1: whether the sound changes at all at each step. The other cues are relative, and find peaks in noise."""
    before, after = before_and_after(spectra.mel - spectra.mel.mean(axis=0), AUDIBLE_BEATS)
    return np.asarray(np.interp(np.sqrt(np.square(after - before).mean(axis=1)), FAINTEST_CHANGE, (0, 1)))
