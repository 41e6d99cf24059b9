"""Dance music has no verses: its bass leaves for a breakdown, and comes back in a drop."""

import numpy as np
from scipy.special import expit

from tonearm_segments.structure.features import FormFeatures
from tonearm_segments.structure.functions import FUNCTIONS, MIN_CONFIDENCE, Named, register_levels
from tonearm_shared.dsp.arrays import Floats, Ints

MIN_DANCE = 0.8  # a song that loses its verses is the worse mistake
BANDS = 7  # the top band says more of the bit rate than of the music
WINDOW_BEATS, WINDOWS = 24, 4
BREAKDOWN_NATS = 0.8  # 7 dB of bass below the fullest section
DROP_NATS = 0.5  # the most that a drop's level lies below the loudest section's
SOFTNESS_NATS = 0.15


def groove_features(piece: FormFeatures) -> Floats:
    """(windows, features) of the loudest stretches: the drum pattern within a beat, how it varies, and the tempo."""
    count = len(piece) // WINDOW_BEATS
    patterns = piece.spectra.pattern[: count * WINDOW_BEATS, :, :BANDS].reshape(count, WINDOW_BEATS, 4, BANDS)
    loudest = np.argsort(-patterns[..., :2].mean(axis=(1, 2, 3)), kind="stable")[:WINDOWS]
    patterns = patterns[loudest]
    lengths = np.log(2 * np.diff(piece.grid.edges)[: count * WINDOW_BEATS].reshape(count, WINDOW_BEATS)[loudest])
    levels = patterns.mean(axis=(1, 2))
    backbeat = np.abs(patterns[:, ::2].mean(axis=1) - patterns[:, 1::2].mean(axis=1))
    shapes = [patterns.mean(axis=1) - levels[:, None], patterns.std(axis=1), backbeat]
    tilt = (levels - levels.mean(axis=1, keepdims=True)) / 2
    pace = 3 * np.median(lengths, axis=1)
    columns = [*(2 * shape.reshape(-1, 4 * BANDS) for shape in shapes), tilt, pace, np.abs(pace)]
    return np.column_stack(columns).astype(np.float32)


def name_dance_functions(
    piece: FormFeatures, edges: Ints, groups: list[int], as_song: Floats, dance: float
) -> list[Named]:
    """By rule, since no annotations name these. `as_song` holds each section's probabilities of `FUNCTIONS`."""
    levels = register_levels(piece, edges)
    thin = expit((levels[:, 0].max() - levels[:, 0] - BREAKDOWN_NATS) / SOFTNESS_NATS)
    loud = (1 - thin) * expit((levels.mean(axis=1) - levels.mean(axis=1).max() + DROP_NATS) / SOFTNESS_NATS)
    # The bass comes back in full, or the section sounds like one in which it does.
    returns = (np.equal.outer(groups, groups) * loud * np.append(0, thin[:-1])).max(axis=1)
    intro, chorus, outro = (as_song[:, FUNCTIONS.index(name)] for name in ("intro", "chorus", "outro"))
    opening, closing = np.minimum.accumulate(thin), np.minimum.accumulate(thin[::-1])[::-1]
    drop = np.maximum(chorus * (1 - thin / 2), loud * returns * chorus / (chorus.max() + 0.01))
    breakdown = thin - np.maximum(opening, closing)
    scores = np.column_stack([np.maximum(intro, opening), drop, breakdown, np.maximum(outro, closing)])
    return [
        (("intro", "drop", "breakdown", "outro")[row.argmax()], dance * float(row.max()))
        if row.max() >= MIN_CONFIDENCE
        else None
        for row in scores
    ]
