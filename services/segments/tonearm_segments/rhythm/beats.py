"""Beats from a beat activation function: madmom's dynamic Bayesian network, decoded from beat to beat.

The network's states between two beats have one successor each, so only (beat frame, period) pairs need a score.
Changing period costs |log ratio|, which makes the best predecessor a running maximum and not a matrix product.
"""

import numpy as np

from tonearm_segments.rhythm.activations import FPS, LEAD_SECONDS
from tonearm_segments.rhythm.periodicity import PERIODS, RULED_OUT, TempoPrior
from tonearm_shared.dsp.arrays import Flags, Floats, Ints, runs

TEMPO_CHANGE_COST = 100.0  # nats for each unit of log tempo ratio
BEAT_SHARE = 1 / 16  # of a period, the part in which the activation should be high
FLOOR = 1e-4
WINDOW_FRAMES = 300 * FPS
LOOKAHEAD_FRAMES = 30 * FPS  # beats this near a window's end are decided again in the next
PRIOR_NATS_PER_SECOND = 3.0
PEAK_FRAMES = 3  # how far a beat may move to the activation's peak
AUDIBLE = 0.05  # the activation of the faintest beat
LONGEST_BREAK_SECONDS = 12.0  # the beat is counted on through a shorter one
MIN_BEATS = 4


def beat_gains(activation: Floats, periods: Ints) -> Floats:
    """(frames, periods): the log-likelihood gained by calling a frame a beat, at each period."""
    clipped = np.clip(activation, FLOOR, 1 - FLOOR)
    odds = np.log(clipped / (1 - clipped) * (1 / BEAT_SHARE - 1)).astype(np.float32)
    widths = np.ceil(periods * BEAT_SHARE).astype(int)
    sums = [np.convolve(odds, np.ones(width, np.float32), "same") for width in range(widths[0], widths[-1] + 1)]
    return np.stack(sums, axis=1)[:, widths - widths[0]]


def best_path(gains: Floats, periods: Ints, first_period: int | None = None) -> Ints:
    """Frames of the likeliest beats. With `first_period`, frame 0 is known to be a beat that came at that period."""
    frames, step, longest = len(gains), int(periods[0]), int(periods[-1])
    cost = (TEMPO_CHANGE_COST * np.log(periods / periods[0])).astype(np.float32)
    scores = np.empty_like(gains)
    # ready[longest + t, p]: the best score of a beat at t that is about to be followed at period p.
    ready = np.zeros((longest + frames, len(periods)), np.float32)
    if first_period is not None:
        ready[:longest] = -np.inf
    earlier = (longest + np.arange(step)[:, None] - periods) * len(periods) + np.arange(len(periods))
    for start in range(0, frames, step):  # no beat in a block can follow another in it
        block = scores[start : start + step]
        np.add(gains[start : start + step], ready[start:].take(earlier[: len(block)]), out=block)
        if start == 0 and first_period is not None:
            block[0, np.abs(periods - first_period).argmin()] = 0
        from_faster = np.maximum.accumulate(block + cost, axis=1) - cost
        from_slower = np.maximum.accumulate((block - cost)[:, ::-1], axis=1)[:, ::-1] + cost
        np.maximum(from_faster, from_slower, out=ready[longest + start : longest + start + step])

    ends = np.arange(max(0, frames - longest), frames)
    last = np.where(ends[:, None] + periods >= frames, scores[ends], -np.inf)
    row, period = np.unravel_index(last.argmax(), last.shape)
    path = [int(ends[row])]
    while (frame := path[-1] - int(periods[period])) >= 0:
        path.append(frame)
        period = (scores[frame] - np.abs(cost - cost[period])).argmax()
    return np.array(path[::-1])


def decode(activation: Floats, prior: TempoPrior) -> Ints:
    """Beat frames of a recording of any length. Each window starts from a beat that the one before it fixed."""
    found: list[Ints] = []
    start, period, log_odds = 0, None, prior.log_odds()
    while True:
        frames = np.arange(start, min(len(activation), start + WINDOW_FRAMES))
        windows = prior.windows(frames)
        lowest, *_, highest = np.flatnonzero((log_odds[windows[0] : windows[-1] + 1] > RULED_OUT).any(axis=0))
        periods = PERIODS[lowest : highest + 1]
        gains = beat_gains(activation[frames], periods)
        gains += (log_odds[:, lowest : highest + 1] * (PRIOR_NATS_PER_SECOND * periods / FPS).astype(np.float32))[
            windows
        ]
        path = best_path(gains, periods, period)
        if start + WINDOW_FRAMES >= len(activation):
            return np.concatenate([*found, start + path])
        last = int(np.searchsorted(path, WINDOW_FRAMES - LOOKAHEAD_FRAMES))
        found.append(start + path[:last])
        start, period = start + int(path[last]), int(path[last] - path[last - 1])


def around(frames: Ints, length: int) -> Ints:
    """(beats, neighbours): the frames within reach of each beat."""
    return np.asarray(np.clip(frames[:, None] + np.arange(-PEAK_FRAMES, PEAK_FRAMES + 1), 0, length - 1))


def reported(seconds: Floats, audible: Flags) -> Flags:
    """Which beats to report: the decoder also counts through silence, noise and whatever else has no pulse."""
    keep = audible.copy()
    for start, stop in runs(~audible):
        if start > 0 and stop < len(keep) and seconds[stop] - seconds[start - 1] <= LONGEST_BREAK_SECONDS:
            keep[start:stop] = True
    for start, stop in runs(keep):
        keep[start:stop] = audible[start:stop].sum() >= MIN_BEATS
    return keep


def track(activation: Floats, prior: TempoPrior) -> Floats:
    """Beat times in seconds. They fall between frames, at the centre of mass of the activation's peak."""
    frames = decode(activation, prior)
    near = around(frames, len(activation))
    # The small constant holds a beat in place where nothing sounds.
    weights = np.square(activation[near], dtype=np.float64) + FLOOR
    seconds = (near * weights).sum(axis=1) / weights.sum(axis=1) / FPS + LEAD_SECONDS
    audible = (activation[near].max(axis=1) >= AUDIBLE) & prior.has_pulse(frames)
    return np.asarray(seconds[reported(seconds, audible & (seconds < (len(activation) - 1) / FPS))])
