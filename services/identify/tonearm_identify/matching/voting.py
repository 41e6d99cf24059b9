"""The first stage: landmarks vote for places in songs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tonearm_identify.index.block import LEAD_FRAMES, Index, Part
from tonearm_identify.matching.landmarks import landmarks, ranges
from tonearm_identify.matching.peaks import Peaks
from tonearm_identify.matching.searches import Search
from tonearm_shared.dsp.arrays import Ints

CELL_FRAMES = 4  # the time of a held note's peak wanders this much under noise
MIN_VOTES = 3
MAX_PLACES_PER_BLOCK, MAX_PLACES_PER_RECORDING = 1500, 16
FIELD_BITS = 16


def vote(index: Index, peaks: Peaks, search: Search) -> Ints:
    """The places with most votes from a window's peaks.

    Its rows are votes, song id, part, member, offset in frames, and which of the search's changes.
    """
    peaks = peaks[peaks.ranks < search.peaks_per_block]
    speeds, pitches = np.array(search.changes).T[..., None]
    hashes, frames = landmarks(peaks.frames, peaks.bins, speeds, pitches)
    if not index or not hashes.size:
        return np.zeros((6, 0), np.int64)
    # In order of hash, the lookups run through memory once.
    keys = np.sort(hashes << 2 * FIELD_BITS | np.arange(len(speeds))[:, None] << FIELD_BITS | frames, axis=None)
    hashes = keys >> 2 * FIELD_BITS
    starts = np.array([part.block.directory.take(hashes) for part in index])
    counts = np.array([part.block.directory[1:].take(hashes) for part in index]) - starts
    used = _rarest(counts.sum(axis=0, dtype=np.intp), search.max_postings)
    changes, frames = np.divmod(keys[used] % (1 << 2 * FIELD_BITS), 1 << FIELD_BITS)
    tallies = [
        _tally(part, number, starts[number, used], counts[number, used], changes, frames)
        for number, part in enumerate(index)
    ]
    return _best(np.concatenate(tallies, axis=1), search.candidates)


def _rarest(counts: NDArray[np.intp], budget: int) -> NDArray[np.intp]:
    if counts.sum() > budget:
        ordered = np.sort(counts)
        counts = counts * (counts < ordered[np.searchsorted(np.cumsum(ordered), budget)])
    return np.flatnonzero(counts)


def _tally(part: Part, number: int, starts: Ints, counts: Ints, changes: Ints, frames: Ints) -> Ints:
    block, held = part.block, np.flatnonzero(counts)
    starts, counts = starts[held].astype(np.intp), counts[held].astype(np.intp)
    # Each change has a copy of the timeline to itself. Where 32 bits hold them all, the sort is twice as fast.
    length = int(block.starts[-1])
    kind = np.int32 if length * (int(changes.max(initial=0)) + 1) < 2**31 - CELL_FRAMES else np.int64
    places = np.repeat((changes[held] * length - frames[held]).astype(kind), counts)
    places += block.postings.take(ranges(starts, counts)).view(np.int32)
    places.sort()
    # In a sorted list, a place has n votes if the entry n - 1 further on is still within its cell.
    needed = MIN_VOTES
    firsts = np.flatnonzero(places[needed - 1 :] - places[: 1 - needed] < CELL_FRAMES)
    firsts = firsts[(places[firsts] != places[firsts - 1]) | (firsts == 0)]
    while len(firsts) > MAX_PLACES_PER_BLOCK:
        firsts = firsts[firsts < len(places) - needed]
        firsts = firsts[places[firsts + needed] - places[firsts] < CELL_FRAMES]
        needed += 1
    votes = np.searchsorted(places, places[firsts] + CELL_FRAMES) - firsts
    changes, middles = np.divmod(places[firsts + votes // 2], length)
    members = np.searchsorted(block.starts, middles, "right") - 1
    offsets = middles.astype(np.int64) - block.starts[members] - LEAD_FRAMES
    rows = np.array([votes, part.song_ids[members], np.full(len(votes), number), members, offsets, changes])
    return rows.compress(rows[1] > 0, axis=1)


def _best(places: NDArray[Any], count: int) -> NDArray[Any]:
    """The most voted places, one to a cell, and so few to a song that a loop cannot crowd out the rest."""
    if places.shape[1] > MAX_PLACES_PER_BLOCK:
        places = places[:, places[0] >= np.partition(places[0], -MAX_PLACES_PER_BLOCK)[-MAX_PLACES_PER_BLOCK]]
    places = places[:, np.lexsort((places[4], -places[0], places[1]))]
    cells = places[1] << 32 | (places[4] + LEAD_FRAMES) // CELL_FRAMES
    places = places[:, np.sort(np.unique(cells, return_index=True)[1])]
    places = places[:, np.arange(places.shape[1]) - np.searchsorted(places[1], places[1]) < MAX_PLACES_PER_RECORDING]
    return places[:, np.argsort(-places[0], kind="stable")[:count]]
