"""The second stage: how well a song explains a window, and how well the window bears the song out."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from tonearm_identify.matching.alignment import MIN_PEAKS, overlay, pairs
from tonearm_identify.matching.peaks import Peaks
from tonearm_identify.matching.spectrum import BINS, BLOCK_FRAMES
from tonearm_identify.matching.window import Alignment, Window

EXACT_FRAMES, EXACT_BINS = 0.5, 0.12
DECOY_FRAMES = np.array([-37, -23, -13, -7, 7, 13, 23, 37])
MIN_FOUND, PRIOR_COUNT = 4, 6
STRONGEST_PER_BLOCK = 8
MISSING_DB, LOST_DB = 9.0, 30.0
CLOCK_ERROR = 0.002
AUDIBLE_PERCENTILE, AUDIBLE_SLOPE_DB, CLEAR_DB, FILTERED_DB = 80, 4.0, 10.0, 28.0
BESIDE_FRAMES = np.array([-3, 3])
RUNS = 8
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
    audible_score: float  # the score, with most weight on the peaks that stand highest over what might mask them
    audible_sharp_score: float  # the same, less what it is a tenth of a second earlier or later
    audible_found: float
    audible_worst: float  # the score of the worst third of those peaks
    audible_evenness: float  # the share of short runs of them that are heard: chance agrees in a few notes only
    clear: float  # the share of the song's peaks that nothing should mask
    clear_found: float
    low_gain: float
    log_time_error: float
    log_pitch_error: float
    held_briefly: float  # these three are the window's texture: speech or noise may hide a song, but music seldom does
    held_long: float
    swing: float
    is_warped: float  # tempo and pitch differ


def weigh(song: Peaks, window: Window, alignment: Alignment) -> Evidence | None:
    """None if too little of the song is there to judge."""
    inside, frames, bins = overlay(song, window, alignment)
    own, theirs = pairs(frames, bins, window.peaks)
    if len(inside) < MIN_PEAKS or len(own) < MIN_FOUND:
        return None
    cells = window.cells(frames, bins)
    values = window.salience.take(cells)
    decoy = window.salience.take(cells + DECOY_FRAMES[:, None] * BINS, mode="wrap").mean()

    # The channel is a gain and a tilt, fitted where the song is plainly heard.
    gains = window.levels.take(cells) - inside.levels
    bass = gains[bins < BASS_BIN] - np.median(gains[own])
    octaves = np.log2(bins) - np.log2(bins[own]).mean()
    tilt = np.dot(octaves[own], gains[own]) / (np.dot(octaves[own], octaves[own]) + 1)
    channel = tilt * octaves + np.median((gains - tilt * octaves)[own])
    gains -= channel

    margins = inside.levels - window.surround(cells)
    # No peak stands that far over its surround, so the channel has removed its band.
    passed = margins + channel < max(FILTERED_DB, np.median((margins + channel)[own]) + 1)
    top = np.sort(margins[passed])[np.count_nonzero(passed) * AUDIBLE_PERCENTILE // 100]
    weights = passed * expit((margins - top) / AUDIBLE_SLOPE_DB)
    beside = window.salience.take(cells + BESIDE_FRAMES[:, None] * BINS, mode="wrap").mean(axis=0)
    is_found, is_clear = np.bincount(own, minlength=len(inside)) > 0, margins + channel > CLEAR_DB

    heard = window.peaks
    time_errors, pitch_errors = abs(heard.frames[theirs] - frames[own]), abs(heard.bins[theirs] - bins[own])
    is_exact = (time_errors <= EXACT_FRAMES) & (pitch_errors <= EXACT_BINS)
    held_briefly, held_long, swing = window.texture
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
        explained=np.count_nonzero(is_strongest[theirs]) / (np.count_nonzero(is_strongest) + PRIOR_COUNT),
        missing=float(np.mean(gains < -MISSING_DB)),
        bass_gain=_shrunk_mean(bass.clip(-LOST_DB, 0)),
        level_spread=np.log1p(np.median(abs(gains[own]))),
        log_pitches=np.log(len(np.unique(bins[own] // 2))),
        is_stretched=max(abs(alignment.speed - 1), abs(alignment.pitch - 1)) > CLOCK_ERROR,
        audible_score=np.arcsinh(_scores(values, weights, 1)[0]),
        audible_sharp_score=np.arcsinh(_scores(values - beside, weights, 1)[0]),
        audible_found=weights @ is_found / weights.sum(),
        audible_worst=np.arcsinh(_scores(values, weights, 3).min()),
        audible_evenness=_scores(values, weights, RUNS).clip(0, 3).mean() / 3,
        clear=is_clear.mean(),
        clear_found=_shrunk_mean(is_found[is_clear]),
        low_gain=max(-LOST_DB, np.sort(gains)[len(gains) // 10]),
        log_time_error=np.log(time_errors.mean() + 0.1),
        log_pitch_error=np.log(pitch_errors.mean() + 0.02),
        held_briefly=held_briefly,
        held_long=held_long,
        swing=swing,
        is_warped=abs(alignment.speed - alignment.pitch) > CLOCK_ERROR,
    )


def _scores(values: NDArray[Any], weights: NDArray[Any], count: int) -> NDArray[Any]:
    """The weighted z-score of each of `count` runs that hold equal weight."""
    runs = (np.cumsum(weights) * count / weights.sum()).astype(np.intp).clip(0, count - 1)
    scores: NDArray[Any] = np.bincount(runs, weights * values, count) / np.sqrt(
        np.bincount(runs, weights**2, count) + 0.1
    )
    return scores


def _shrunk_mean(values: NDArray[Any]) -> float:
    """Towards zero when there are few values, or none."""
    return float(values.sum()) / (len(values) + PRIOR_COUNT)
