"""Every song in a long recording, a window at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tonearm_identify.matching.candidates import Finder
from tonearm_identify.matching.clips import Identified
from tonearm_identify.matching.cues import Play, Span, mark_partial, one_for_each_play, unidentified
from tonearm_identify.matching.evidence import CLOCK_ERROR
from tonearm_identify.matching.lookup import MATCH_LOG_ODDS, SURE_LOG_ODDS, Lookup, by_song
from tonearm_identify.matching.searches import COMMON, DENSE, WIDE, Search, at_change, sweep
from tonearm_identify.matching.spectrum import BLOCK_FRAMES, FRAME_SECONDS, frame_count
from tonearm_identify.matching.tracing import Trace, Tracer
from tonearm_identify.matching.verifier import Verifier
from tonearm_identify.matching.window import HOP_FRAMES, WINDOW_FRAMES, Window
from tonearm_shared.audio.recording import Recording
from tonearm_shared.workers import report_progress

MIN_CUE_FRAMES = 3 * BLOCK_FRAMES // 2
MIN_WINDOW_FRAMES = 2 * BLOCK_FRAMES
NEIGHBOUR_WEIGHT = 0.5  # what misled one window may mislead the next


class Scan(NamedTuple):
    plays: list[Play]
    unidentified: list[Span]


def scan(finder: Finder, verifier: Verifier, recording: Recording) -> Scan:
    plays = one_for_each_play(_traced(finder, verifier, recording)) if finder else []
    unknown = unidentified(recording, plays)
    report_progress(1)
    return Scan([mark_partial(play, unknown) for play in plays], unknown)


def _traced(finder: Finder, verifier: Verifier, recording: Recording) -> Iterator[Play]:
    total, tracer = frame_count(recording), Tracer(recording)
    # A film holds real cues in proportion to its length, so the bar rises more slowly than for one long clip.
    log_trials = np.log(max(1, total / WINDOW_FRAMES)) / 2
    unsearched, misses = [(0, total)], 0
    recent: tuple[Search, ...] = ()  # a film that runs fast does so in every cue
    while unsearched:
        first, stop = unsearched.pop()
        if stop == total:
            report_progress(min(1, first / total))
        if stop - first < min(total, MIN_WINDOW_FRAMES):
            continue
        lookup = Lookup(finder, window := Window.of(recording, first, min(stop, first + WINDOW_FRAMES)))
        resume, misses = first + HOP_FRAMES if first + len(window) < stop else stop, misses + 1
        if lookup.search(sweep(misses - 1, recent), verifier):
            song_id, group = next(iter(by_song(lookup.search([DENSE, COMMON, WIDE], verifier)).items()))
            trace = tracer.best([match.hypothesis for match in group])
            own, support = max(match.log_odds for match in group), _support(recording, verifier, trace)
            log_odds, is_long = own + support - log_trials, trace.end - trace.start >= min(total / 2, MIN_CUE_FRAMES)
            is_sure_alone = any(odds + np.log(each.trials) >= SURE_LOG_ODDS for odds, each in group)
            if is_long and log_odds >= MATCH_LOG_ODDS and (support or is_sure_alone):
                _, speed, pitch = trace.hypothesis.alignment
                song = Identified.of(
                    song_id, log_odds, trace.hypothesis.alignment._replace(offset=trace.offset, speed=trace.speed)
                )
                song_seconds = trace.hypothesis.song.frames[-1] * FRAME_SECONDS
                yield Play(trace.start * FRAME_SECONDS, trace.end * FRAME_SECONDS, song, trace.weight, song_seconds)
                recent, misses = at_change(speed, pitch) if abs(pitch - 1) > CLOCK_ERROR else (), 0
                unsearched += [(max(first + BLOCK_FRAMES, int(trace.end)), stop), (first, int(trace.start))]
                continue
        unsearched.append((resume, stop))


def _support(recording: Recording, verifier: Verifier, trace: Trace) -> float:
    """The log odds that the trace gains from the windows before and after the one that was matched."""
    first, stop = trace.hypothesis.window.first, trace.hypothesis.window.first + len(trace.hypothesis.window)
    spans = (max(int(trace.start), first - WINDOW_FRAMES), first), (stop, min(int(trace.end), stop + WINDOW_FRAMES))
    windows = (Window.of(recording, start, end) for start, end in spans if end - start >= MIN_WINDOW_FRAMES)
    neighbours = filter(None, map(trace.hypothesis.carried_to, windows))
    return NEIGHBOUR_WEIGHT * sum(max(0, each.log_odds(verifier)) for each in neighbours)
