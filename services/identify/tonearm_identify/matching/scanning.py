"""Every song in a long recording, a window at a time."""

from typing import NamedTuple

from scipy.special import expit

from tonearm_identify.index.block import Index
from tonearm_identify.matching.clips import Named, by_song
from tonearm_identify.matching.lookup import DENSE, TELEVISION, VARISPEED, Lookup, is_plain
from tonearm_identify.matching.spectrum import BLOCK_FRAMES, FRAME_SECONDS, frame_count
from tonearm_identify.matching.tracing import best_trace
from tonearm_identify.matching.verifier import Verifier
from tonearm_identify.matching.window import WINDOW_FRAMES, Window
from tonearm_shared.audio.recording import Recording
from tonearm_shared.workers import report_progress

HOP_FRAMES = WINDOW_FRAMES // 2
CROSSFADE_FRAMES = 3 * BLOCK_FRAMES  # how far a cue may reach back into the one before
EDIT_GAP_SECONDS = 4.0  # a song that goes on from another place within this time is the same cue
DROWNED_GAP_SECONDS, SAME_PLACE_SECONDS = 20.0, 0.5  # so is one that comes back just where it should be


class Play(NamedTuple):
    start: float  # seconds
    end: float
    named: Named


def scan(index: Index, verifier: Verifier, recording: Recording) -> list[Play]:
    total = frame_count(recording)
    # A film holds real cues in proportion to its length, so the bar rises more slowly than for one long clip.
    trials = max(1, total / WINDOW_FRAMES) ** 0.5
    cues: list[Play] = []
    first = earliest = misses = 0
    while index and total - first >= BLOCK_FRAMES:
        lookup = Lookup(index, Window.of(recording, first, min(total, first + WINDOW_FRAMES)))
        # Windows overlap by half for the sake of short cues. Other speeds are tried in every second one.
        matches = lookup.search([DENSE], verifier, trials)
        if not is_plain(matches) and (matches or misses % 2 == 0):
            matches = lookup.search([TELEVISION + VARISPEED], verifier, trials)
        first += HOP_FRAMES
        misses = 0 if matches else misses + 1
        if matches:
            song_id, group = next(iter(by_song(matches).items()))
            trace = best_trace(recording, [match.hypothesis for match in group], earliest)
            confidence = float(expit(max(match.log_odds for match in group)))
            named = Named(song_id, confidence, trace.offset * FRAME_SECONDS, trace.speed)
            add_cue(cues, Play(trace.start * FRAME_SECONDS, trace.end * FRAME_SECONDS, named))
            first = max(first, int(trace.end))
            earliest = max(earliest, int(trace.end) - CROSSFADE_FRAMES)
        report_progress(min(1.0, first / total))
    return sorted(cues)


def add_cue(cues: list[Play], cue: Play) -> None:
    """Append a cue, or lengthen the last if this continues it."""
    if cues and (last := cues[-1]).named.song_id == cue.named.song_id:
        expected = last.named.offset + (cue.start - last.start) * last.named.speed
        in_step = abs(cue.named.offset - expected) < SAME_PLACE_SECONDS
        if cue.start - last.end < (DROWNED_GAP_SECONDS if in_step else EDIT_GAP_SECONDS):
            confidence = max(last.named.confidence, cue.named.confidence)
            cues[-1] = Play(last.start, max(last.end, cue.end), last.named._replace(confidence=confidence))
            return
    cues.append(cue)
