"""Following a match through a long recording, both ways, to where the song stops."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tonearm_identify.matching.evidence import EDGE_FRAMES, overlay, refine
from tonearm_identify.matching.lookup import Hypothesis
from tonearm_identify.matching.spectrum import BLOCK_FRAMES, frame_count
from tonearm_identify.matching.window import WINDOW_FRAMES, Alignment, Window
from tonearm_shared.audio.recording import Recording

HEARD_SALIENCE = 0.4  # a song's peaks average 0 where it is absent, and over 1 where it is plain
PATIENCE_FRAMES = 6 * BLOCK_FRAMES
STEP_FRAMES = WINDOW_FRAMES - 2 * EDGE_FRAMES
CACHED_WINDOWS = 32


class Trace(NamedTuple):
    start: float  # frames of the recording
    end: float
    offset: float  # the frame of the song at `start`
    speed: float
    weight: float


class Reach(NamedTuple):
    frame: float
    weight: float
    song_frame: float


def best_trace(recording: Recording, hypotheses: Sequence[Hypothesis], earliest: int = 0) -> Trace:
    """Music repeats, so one window may fit a song in several places. The true one holds longest."""
    total = frame_count(recording)

    @lru_cache(CACHED_WINDOWS)
    def window_at(first: int) -> Window | None:
        start, stop = max(earliest, first), min(total, first + WINDOW_FRAMES)
        return Window.of(recording, start, stop) if stop - start >= BLOCK_FRAMES else None

    return max((_trace(window_at, hypothesis) for hypothesis in hypotheses), key=lambda trace: trace.weight)


def _trace(window_at: Callable[[int], Window | None], hypothesis: Hypothesis) -> Trace:
    bar = min(HEARD_SALIENCE, hypothesis.evidence.mean_salience / 2)
    # The window may be part song and part not, so begin from where the song is plainest.
    window = window_at(hypothesis.first)
    assert window is not None
    offset, speed, _ = alignment = _moved(hypothesis.alignment, window.first - hypothesis.first)
    _, frames, bins = overlay(hypothesis.song, window, alignment)
    sums = np.cumsum([0, *window.salience.take(window.cells(frames, bins)) - bar])
    last = int(np.argmax(sums - np.minimum.accumulate(sums)))
    middle = frames[(int(np.argmin(sums[: last + 1])) + last - 1) // 2] if last else 0
    seed = Reach(window.first + middle, 0, offset + middle * speed)
    back, forth = (_follow(window_at, hypothesis, seed, bar, direction) for direction in (-1, 1))
    return Trace(back.frame, forth.frame, back.song_frame, speed, back.weight + forth.weight)


def _follow(
    window_at: Callable[[int], Window | None], hypothesis: Hypothesis, seed: Reach, bar: float, direction: int
) -> Reach:
    """A CUSUM: the edge is where the running sum of salience over the bar is highest."""
    song, first, known_at, known = hypothesis.song, hypothesis.first, hypothesis.first, hypothesis.alignment
    best, total = seed, 0.0
    while window := window_at(first):
        alignment = _moved(known, window.first - known_at)
        refined = refine(song, window, alignment)  # takes up the drift of a speed that is slightly off
        _, frames, bins = overlay(song, window, refined)
        if len(frames) and window.salience.take(window.cells(frames, bins)).mean() > 2 * bar:
            known_at, known = window.first, (alignment := refined)
        inside, frames, bins = overlay(song, window, alignment)
        ahead = np.flatnonzero((window.first + frames - seed.frame) * direction > 0)[::direction]
        if len(ahead):
            sums = total + np.cumsum(window.salience.take(window.cells(frames[ahead], bins[ahead])) - bar)
            total, top = sums[-1], ahead[sums.argmax()]
            if sums.max() > best.weight:
                best = Reach(window.first + frames[top], sums.max(), inside.frames[top])
        edge = window.first + (len(window) if direction > 0 else 0)
        if (edge - best.frame) * direction > PATIENCE_FRAMES:
            break
        first += direction * STEP_FRAMES
    return best


def _moved(alignment: Alignment, frames: int) -> Alignment:
    return alignment._replace(offset=alignment.offset + frames * alignment.speed)
