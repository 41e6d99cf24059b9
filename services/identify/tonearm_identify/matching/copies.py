"""Whether two fingerprints are of one recording, in another encoding, at another level or with other padding."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tonearm_identify.index.block import INDEXED_PER_BLOCK, Index
from tonearm_identify.matching.alignment import MIN_PEAKS, pairs
from tonearm_identify.matching.evidence import STRONGEST_PER_BLOCK
from tonearm_identify.matching.landmarks import landmarks, ranges
from tonearm_identify.matching.peaks import TICKS_PER_FRAME, Peaks
from tonearm_identify.matching.searches import UNCHANGED, Search
from tonearm_identify.matching.voting import vote
from tonearm_identify.matching.window import WINDOW_FRAMES

AUDIBLE_DB = 40  # under the loud peaks. Fainter ones are the hiss of padding, or the tail of a fade.
LOUD_PERCENTILE = 95
MAX_REPEATS = 30  # of a landmark; a commoner one says nothing of the offset
TRIED_OFFSETS = 3  # a loop gives nearly as many votes a bar away
PASSAGE_PEAKS = 4 * STRONGEST_PER_BLOCK  # about four seconds
# Shares of one side's strongest peaks that the other has too. A new voice over the same backing falls short.
MIN_SHARE, MIN_PASSAGE_SHARE = 0.7, 0.35
PROBES = (0.25, 0.5, 0.75)  # where a new recording is looked up, as shares of its peaks
PROBE = Search(UNCHANGED, INDEXED_PER_BLOCK, 400_000, 60)
COMPARED = 8


def is_same_recording(one: Peaks, other: Peaks) -> bool:
    """True if each has the other's peaks from end to end. An excerpt, an edit or a remix is another recording."""
    ours, theirs = _prominent(one), _prominent(other)
    if min(len(ours), len(theirs)) < MIN_PEAKS:
        return False
    return any(_holds(other, ours, lag) and _holds(one, theirs, -lag) for lag in _lags(ours, theirs).tolist())


def songs_with_copy(index: Index, peaks: Peaks) -> list[int]:
    """The ids of the songs that hold this same recording, lowest first."""
    prominent = _prominent(peaks)
    if len(prominent) < MIN_PEAKS:
        return []
    votes: dict[tuple[int, int, int], int] = {}
    for share in PROBES:
        first = prominent.ticks[int(share * len(prominent))]
        window = peaks[(peaks.ticks >= first) & (peaks.ticks < first + WINDOW_FRAMES * TICKS_PER_FRAME)]
        for count, song_id, part, member, *_ in vote(index, replace(window, ticks=window.ticks - first), PROBE).T:
            votes[song_id, part, member] = max(count, votes.get((song_id, part, member), 0))
    likeliest = sorted(votes, key=votes.__getitem__, reverse=True)[:COMPARED]
    copies = (song for song, part, member in likeliest if is_same_recording(peaks, index[part].block.recording(member)))
    return sorted(set(map(int, copies)))


def _prominent(peaks: Peaks) -> Peaks:
    strongest = peaks[peaks.ranks < STRONGEST_PER_BLOCK]
    if not len(strongest):
        return strongest
    return strongest[strongest.levels > np.percentile(strongest.levels, LOUD_PERCENTILE) - AUDIBLE_DB]


def _lags(one: Peaks, other: Peaks) -> NDArray[np.float64]:
    """The likeliest numbers of frames by which `other` is later."""
    (hashes, frames), (other_hashes, other_frames) = (landmarks(each.frames, each.bins) for each in (one, other))
    order = np.argsort(other_hashes)
    starts, stops = np.searchsorted(other_hashes[order], [hashes, hashes + 1])
    counts = np.where(stops - starts <= MAX_REPEATS, stops - starts, 0)
    lags = other_frames[order[ranges(starts, counts)]] - np.repeat(frames, counts)
    values, votes = np.unique(lags, return_counts=True)
    best = values[np.argsort(-votes)[:TRIED_OFFSETS]]
    return np.array([lags[abs(lags - lag) <= 1].mean() for lag in best])


def _holds(peaks: Peaks, wanted: Peaks, lag: float) -> bool:
    found = np.zeros(len(wanted))
    found[pairs(wanted.frames + lag, wanted.bins, peaks)[0]] = 1
    worst = np.convolve(found, np.ones(size := min(PASSAGE_PEAKS, len(found))), "valid").min() / size
    return bool(found.mean() >= MIN_SHARE and worst >= MIN_PASSAGE_SHARE)
