"""The second stage: how well a song explains a window, and how well the window bears the song out."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tonearm_identify.matching.landmarks import ranges
from tonearm_identify.matching.peaks import TICKS_PER_FRAME, Peaks
from tonearm_identify.matching.spectrum import BINS, BLOCK_FRAMES
from tonearm_identify.matching.window import Alignment, Window

EDGE_FRAMES = 2  # whose transforms reach past the clip's ends
MIN_PEAKS, MIN_PAIRS = 16, 6
SHIFT_FRAMES = np.array([0, -1, 1, -2, 2])
STRETCHES = 1 + 0.001 * np.array([0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5, -6, 6])
NEAR_FRAMES, NEAR_BINS = 1.5, 0.6
EXACT_FRAMES, EXACT_BINS = 0.5, 0.12
DECOY_FRAMES = np.array([-37, -23, -13, -7, 7, 13, 23, 37])
STRONGEST_PER_BLOCK = 8
MISSING_DB, LOST_DB = 9.0, 30.0
BASS_BIN, TREBLE_BIN = 26, 64  # 200 and 500 Hz


class Evidence(NamedTuple):
    """Another song on the same loop, or in the same key, passes some of these tests and rarely all."""

    log_peaks: float
    score: float  # the window's salience at the song's peaks, as a z-score on a log scale
    sharp_score: float  # the same, less what it is a moment earlier or later
    mean_salience: float
    faint_salience: float  # at the song's weaker peaks, which had no vote
    treble_salience: float  # bass lines and drums are what different songs share most
    worst_salience: float  # over a third of the window
    found: float  # the share of the song's peaks that are peaks of the window too
    exact: float  # the share of those that agree closely, as they do only in the same recording
    explained: float  # the share of the window's strongest peaks that are the song's
    missing: float  # the share of the song's peaks where the window is too quiet: noise can only add
    bass_gain: float  # a small speaker loses the bass, and the room around it excuses much that is missing
    level_spread: float  # of the found peaks about the channel's gain
    log_pitches: float  # how many different frequencies were found
    is_stretched: float


def overlay(song: Peaks, window: Window, alignment: Alignment) -> tuple[Peaks, NDArray[Any], NDArray[Any]]:
    """The song's peaks that fall in the window, with their frames and bins there."""
    edges = alignment.offset + np.array([EDGE_FRAMES, len(window) - 1 - EDGE_FRAMES]) * alignment.speed
    inside = song[slice(*np.searchsorted(song.ticks, (edges * TICKS_PER_FRAME).clip(0).astype(np.uint32)))]
    return inside, (inside.frames - alignment.offset) / alignment.speed, inside.bins * alignment.pitch


def refine(song: Peaks, window: Window, alignment: Alignment) -> Alignment:
    """Search near a rough alignment, then fit it to the peaks that agree."""
    _, frames, bins = overlay(song, window, alignment)
    if len(frames) < MIN_PEAKS:
        return alignment
    middle = frames.mean()
    tried = middle + (frames - middle) / STRETCHES[:, None] - SHIFT_FRAMES[:, None, None]
    totals = window.salience.take(window.cells(tried, bins * STRETCHES[:, None])).sum(axis=2)
    row, column = np.unravel_index(totals.argmax(), totals.shape)
    shift, stretch = SHIFT_FRAMES[row], STRETCHES[column]

    frames, bins = tried[row, column], bins * stretch
    own, theirs = pairs(frames, bins, window.peaks)
    if len(own) >= MIN_PAIRS:
        shift += np.median(frames[own] - window.peaks.frames[theirs])
        stretch *= np.dot(window.peaks.bins[theirs], bins[own]) / np.dot(bins[own], bins[own])
    speed = alignment.speed * stretch
    offset = alignment.offset + middle * alignment.speed - (middle - shift) * speed
    return Alignment(float(offset), float(speed), float(alignment.pitch * stretch))


def weigh(song: Peaks, window: Window, alignment: Alignment) -> Evidence | None:
    """None if too little of the song is there to judge."""
    inside, frames, bins = overlay(song, window, alignment)
    own, theirs = pairs(frames, bins, window.peaks)
    if len(inside) < MIN_PEAKS or len(own) < MIN_PAIRS:
        return None
    cells = window.cells(frames, bins)
    values = window.salience.take(cells)
    decoy = window.salience.take(cells + DECOY_FRAMES[:, None] * BINS, mode="wrap").mean()

    # The channel is a gain and a tilt, fitted where the song is plainly heard.
    gains = window.levels.take(cells) - inside.levels
    bass = gains[bins < BASS_BIN] - np.median(gains[own])
    octaves = np.log2(bins) - np.log2(bins[own]).mean()
    tilt = np.dot(octaves[own], gains[own]) / (np.dot(octaves[own], octaves[own]) + 1)
    gains -= tilt * octaves
    gains -= np.median(gains[own])

    heard = window.peaks
    is_exact = (abs(heard.frames[theirs] - frames[own]) <= EXACT_FRAMES) & (
        abs(heard.bins[theirs] - bins[own]) <= EXACT_BINS
    )
    is_strongest = (heard.ranks < STRONGEST_PER_BLOCK) & (heard.frames >= frames[0]) & (heard.frames <= frames[-1])
    return Evidence(
        log_peaks=np.log(len(inside) / BLOCK_FRAMES),
        score=np.arcsinh(values.mean() * np.sqrt(len(values))),
        sharp_score=np.arcsinh((values.mean() - decoy) * np.sqrt(len(values))),
        mean_salience=values.mean(),
        faint_salience=_shrunk_mean(values[inside.ranks >= 2 * STRONGEST_PER_BLOCK]),
        treble_salience=_shrunk_mean(values[bins > TREBLE_BIN]),
        worst_salience=min(third.mean() for third in np.array_split(values, 3)),
        found=len(own) / len(inside),
        exact=_shrunk_mean(is_exact),
        explained=np.count_nonzero(is_strongest[theirs]) / (np.count_nonzero(is_strongest) + MIN_PAIRS),
        missing=float(np.mean(gains < -MISSING_DB)),
        bass_gain=_shrunk_mean(bass.clip(-LOST_DB, 0)),
        level_spread=np.log1p(np.median(abs(gains[own]))),
        log_pitches=np.log(len(np.unique(bins[own] // 2))),
        is_stretched=abs(alignment.speed - 1) > STRETCHES[4] - 1,
    )


def pairs(frames: NDArray[Any], bins: NDArray[Any], heard: Peaks) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Indices of points, and of the peaks that lie on them."""
    starts, stops = np.searchsorted(heard.frames, [frames - NEAR_FRAMES, frames + NEAR_FRAMES])
    own, theirs = np.repeat(np.arange(len(frames)), stops - starts), ranges(starts, stops - starts)
    near = abs(heard.bins[theirs] - bins[own]) < NEAR_BINS
    return own[near], theirs[near]


def _shrunk_mean(values: NDArray[Any]) -> float:
    """Towards zero when there are few values, or none."""
    return values.sum() / (len(values) + MIN_PAIRS)
