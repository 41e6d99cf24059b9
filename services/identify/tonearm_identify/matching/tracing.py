"""Following a match through a long recording, both ways, to where the song stops."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tonearm_identify.matching.alignment import EDGE_FRAMES, overlay, plainest, refine
from tonearm_identify.matching.lookup import Hypothesis
from tonearm_identify.matching.spectrum import BLOCK_FRAMES, frame_count
from tonearm_identify.matching.window import WINDOW_FRAMES, Window
from tonearm_shared.audio.recording import Recording

HEARD_SALIENCE = 0.4  # a song's peaks average 0 where it is absent, and over 1 where it is plain
PATIENCE_FRAMES = 6 * BLOCK_FRAMES
STEP_FRAMES = WINDOW_FRAMES - 2 * EDGE_FRAMES
CACHED_WINDOWS = 12
DRIFT_FRAMES = 1.5  # less than this from end to end is the error of the ends, not of the speed


class Trace(NamedTuple):
    start: float  # frames of the recording
    end: float
    offset: float  # the frame of the song at `start`
    speed: float
    weight: float
    hypothesis: Hypothesis


class Reach(NamedTuple):
    frame: float
    weight: float
    song_frame: float


class Tracer:
    def __init__(self, recording: Recording) -> None:
        self._recording, self._total = recording, frame_count(recording)
        self._window = lru_cache(CACHED_WINDOWS)(self._read)

    def best(self, hypotheses: Sequence[Hypothesis]) -> Trace:
        """Music repeats, so one window may fit a song in several places. The true one holds longest."""
        return max(map(self._trace, hypotheses), key=lambda trace: trace.weight)

    def _read(self, number: int) -> Window | None:
        first = number * STEP_FRAMES
        is_last = self._total - first < STEP_FRAMES + BLOCK_FRAMES  # it takes a remainder too short to be a window
        stop = self._total if is_last else first + WINDOW_FRAMES
        return Window.of(self._recording, first, stop) if first >= 0 and stop - first >= BLOCK_FRAMES else None

    def _trace(self, hypothesis: Hypothesis) -> Trace:
        bar = min(HEARD_SALIENCE, hypothesis.evidence.mean_salience / 2)
        # The window may be part song and part not, so begin from where the song is plainest.
        middle = sum(plainest(hypothesis.song, hypothesis.window, hypothesis.alignment, bar)) / 2
        seed = Reach(hypothesis.window.first + middle, 0, hypothesis.alignment.moved(middle).offset)
        back, forth = (self._follow(hypothesis, seed, bar, direction) for direction in (-1, 1))
        speed, frames, song_frames = hypothesis.alignment.speed, forth[0] - back[0], forth[2] - back[2]
        if frames > 2 * WINDOW_FRAMES and abs(song_frames - speed * frames) > DRIFT_FRAMES:
            speed = song_frames / frames
        return Trace(back.frame, forth.frame, back.song_frame, speed, back.weight + forth.weight, hypothesis)

    def _follow(self, hypothesis: Hypothesis, seed: Reach, bar: float, direction: int) -> Reach:
        """A CUSUM: the edge is where the running sum of salience over the bar is highest."""
        song, known_at, known = hypothesis.song, hypothesis.window.first, hypothesis.alignment
        best, total, number = seed, 0.0, int(seed.frame // STEP_FRAMES)
        while window := self._window(number):
            alignment = known.moved(window.first - known_at)
            refined = refine(song, window, alignment)  # takes up a drift of tempo
            _, frames, bins = overlay(song, window, refined)
            if len(frames) and window.salience_at(frames, bins).mean() > 2 * bar:
                known_at, known = window.first, (alignment := refined)
            inside, frames, bins = overlay(song, window, alignment)
            ahead = np.flatnonzero((window.first + frames - seed.frame) * direction > 0)[::direction]
            if len(ahead):
                sums = total + np.cumsum(window.salience_at(frames[ahead], bins[ahead]) - bar)
                total, top = sums[-1], ahead[sums.argmax()]
                if sums.max() > best.weight:
                    best = Reach(window.first + frames[top], sums.max(), inside.frames[top])
            edge = window.first + (len(window) if direction > 0 else 0)
            if (edge - best.frame) * direction > PATIENCE_FRAMES:
                break
            number += direction
        return best
