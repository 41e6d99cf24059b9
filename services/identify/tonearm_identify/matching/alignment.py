"""Laying a song's peaks over a window, and fitting its place, tempo and pitch."""

import numpy as np

from tonearm_identify.matching.landmarks import ranges
from tonearm_identify.matching.peaks import TICKS_PER_FRAME, Peaks, rank_weights
from tonearm_identify.matching.window import Alignment, Window
from tonearm_shared.dsp.arrays import Floats, Ints

EDGE_FRAMES = 2  # whose transforms reach past the clip's ends
MIN_PEAKS, MIN_PAIRS = 16, 6
NEAR_FRAMES, NEAR_BINS = 1.5, 0.6
# Smallest first, so that a tie changes nothing.
SHIFT_FRAMES = np.array([0, -1, 1, -2, 2, -3, 3])[:, None, None]
PITCH_STEPS = 1 + 0.001 * np.array(sorted(range(-6, 7), key=abs))[:, None]
TEMPO_STEPS = 1 + 0.003 * np.array(sorted(range(-7, 8), key=abs))
# A tempo that goes with the pitch, or is unchanged, is likelier than any other, which must score this much more.
UNCHANGED_HANDICAP, FREE_HANDICAP = 0.5, 1.0


def overlay(song: Peaks, window: Window, alignment: Alignment) -> tuple[Peaks, Floats, Floats]:
    """The song's peaks that fall in the window, with their frames and bins there."""
    edges = alignment.offset + np.array([EDGE_FRAMES, len(window) - 1 - EDGE_FRAMES]) * alignment.speed
    inside = song[slice(*np.searchsorted(song.ticks, (edges * TICKS_PER_FRAME).clip(0).astype(np.uint32)))]
    return inside, (inside.frames - alignment.offset) / alignment.speed, inside.bins * alignment.pitch


def refine(song: Peaks, window: Window, alignment: Alignment) -> Alignment:
    """Search near a rough alignment, for the pitch and then the tempo, and fit it to the peaks that agree."""
    inside, frames, bins = overlay(song, window, alignment)
    if len(frames) < MIN_PEAKS:
        return alignment
    weights = rank_weights(inside.ranks)
    totals = window.salience_at(frames - SHIFT_FRAMES, bins * PITCH_STEPS) @ weights
    pitch = alignment.pitch * PITCH_STEPS[totals.max(axis=0).argmax(), 0]
    bins = inside.bins * pitch

    # Turn about where the song is heard, which may be one end of the window.
    heard = window.salience_at(frames, bins).clip(0) ** 2 + 1e-6
    middle, song_middle = np.average([frames, inside.frames], 1, heard)
    speeds = np.array([pitch, 1, *(alignment.speed * TEMPO_STEPS)])
    tried = middle + (inside.frames - song_middle) / speeds[:, None] - SHIFT_FRAMES
    scores = window.salience_at(tried, bins) @ weights / np.linalg.norm(weights)
    scores -= [0, UNCHANGED_HANDICAP, *[FREE_HANDICAP] * len(TEMPO_STEPS)]
    row, column = np.unravel_index(scores.argmax(), scores.shape)
    frames, speed, middle = tried[row, column], speeds[column], middle - SHIFT_FRAMES[row, 0, 0]

    own, theirs = pairs(frames, bins, window.peaks)
    if len(own) >= MIN_PAIRS:
        lags, spread = window.peaks.frames[theirs] - frames[own], frames[own] - middle
        pitch *= np.dot(window.peaks.bins[theirs], bins[own]) / np.dot(bins[own], bins[own])
        middle += np.median(lags)
        if column > 1:
            speed /= 1 + np.dot(lags - lags.mean(), spread) / (np.dot(spread, spread) + len(window))
    speed = speed if column else pitch
    return Alignment(float(song_middle - middle * speed), float(speed), float(pitch))


def plainest(song: Peaks, window: Window, alignment: Alignment, bar: float) -> tuple[float, float]:
    """The first and last frame of the stretch whose salience at the song's peaks adds up to most over the bar."""
    _, frames, bins = overlay(song, window, alignment)
    sums = np.cumsum(np.r_[0, window.salience_at(frames, bins) - bar])
    last = int(np.argmax(sums - np.minimum.accumulate(sums)))
    return (frames[np.argmin(sums[:last])], frames[last - 1]) if last else (0, 0)


def pairs(frames: Floats, bins: Floats, heard: Peaks) -> tuple[Ints, Ints]:
    """Indices of points, and of the peaks that lie on them."""
    starts, stops = np.searchsorted(heard.frames, [frames - NEAR_FRAMES, frames + NEAR_FRAMES])
    own, theirs = np.repeat(np.arange(len(frames)), stops - starts), ranges(starts, stops - starts)
    near = abs(heard.bins[theirs] - bins[own]) < NEAR_BINS
    return own[near], theirs[near]
