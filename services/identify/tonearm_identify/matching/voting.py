"""The first stage: landmarks vote for places in songs, and the query's spectrum ranks those places."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tonearm_identify.index.block import LEAD_FRAMES, Index, Part
from tonearm_identify.matching.landmarks import landmarks, ranges
from tonearm_identify.matching.peaks import STEPS_PER_BIN, TICKS_PER_FRAME, Peaks
from tonearm_identify.matching.window import PEAKS_PER_BLOCK, Alignment, Window

CELL_FRAMES = 4  # the time of a held note's peak wanders this much under noise
MIN_VOTES = 3
MAX_PLACES_PER_BLOCK, MAX_PLACES_PER_RECORDING = 1500, 16
KEPT_CANDIDATES = 200
FRAME_BITS = 16
# Past this (about 700 songs), faint peaks bring more chance votes than true ones, and the true place ranks lower.
CROWDED_POSTINGS = 20_000_000
PEAKS_EXPONENT, CANDIDATES_EXPONENT = -0.19, 0.7


class Search(NamedTuple):
    """One way to look a window up."""

    speed: float
    pitch: float
    peaks_per_block: int
    max_postings: int  # the commonest hashes are left out past this, which bounds the time in any catalog
    candidates: int

    def scaled_to(self, index: Index) -> "Search":
        """In a crowded index, a dense search votes with fewer peaks and scores more places."""
        crowding = max(1, sum(len(part.block.postings) for part in index) / CROWDED_POSTINGS)
        most_peaks = round(PEAKS_PER_BLOCK * crowding**PEAKS_EXPONENT)
        if self.peaks_per_block <= most_peaks:
            return self
        places = round(self.candidates * crowding**CANDIDATES_EXPONENT)
        return self._replace(peaks_per_block=most_peaks, candidates=places)


class Candidate(NamedTuple):
    score: float  # the query's salience at the song's peaks, as a z-score
    song_id: int
    part: int
    member: int
    alignment: Alignment  # of the window's first frame


def vote(index: Index, peaks: Peaks, search: Search) -> NDArray[Any]:
    """The places with most votes from a window's peaks: rows of votes, song id, part, member and offset in frames."""
    peaks = peaks[peaks.ranks < search.peaks_per_block]
    hashes, frames = landmarks(peaks.frames * search.speed, peaks.bins / search.pitch)
    if not index or not len(hashes):
        return np.zeros((5, 0), np.int64)
    keys = np.sort(hashes << FRAME_BITS | frames)  # in order of hash, the lookups run through memory once
    hashes, frames = keys >> FRAME_BITS, keys.astype(np.uint16).astype(np.uint32)
    starts = np.array([part.block.directory.take(hashes) for part in index], np.intp)
    counts = np.array([part.block.directory[1:].take(hashes) for part in index], np.intp) - starts
    used = _rarest(counts.sum(axis=0), search.max_postings)
    starts, counts, frames = starts[:, used], counts[:, used], frames[used]

    tallies = [_tally(part, number, starts[number], counts[number], frames) for number, part in enumerate(index)]
    return _best(np.concatenate(tallies, axis=1), search.candidates)


def find_candidates(index: Index, window: Window, search: Search) -> list[Candidate]:
    """The places with most votes, each with its score."""
    candidates = []
    _, _, parts, _, _ = places = vote(index, window.peaks, search)
    for number in np.unique(parts).tolist():
        _, song_ids, _, members, offsets = places[:, parts == number]
        scores = _scores(index[number], members, offsets, window, search)
        candidates += [
            Candidate(score, song_id, number, member, Alignment(offset, search.speed, search.pitch))
            for score, song_id, member, offset in zip(
                *(a.tolist() for a in (scores, song_ids, members, offsets)), strict=True
            )
        ]
    return sorted(candidates, reverse=True)[:KEPT_CANDIDATES]


def _rarest(counts: NDArray[np.intp], budget: int) -> NDArray[np.intp]:
    if counts.sum() > budget:
        ordered = np.sort(counts)
        counts = counts * (counts < ordered[np.searchsorted(np.cumsum(ordered), budget)])
    return np.flatnonzero(counts)


def _tally(part: Part, number: int, starts: NDArray[Any], counts: NDArray[Any], frames: NDArray[Any]) -> NDArray[Any]:
    """Rows of votes, song id, part, member and offset in frames."""
    block = part.block
    held = np.flatnonzero(counts)
    starts, counts, frames = starts[held], counts[held], frames[held]
    places = block.postings.take(ranges(starts, counts))
    places -= np.repeat(frames, counts)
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
    middles = places[firsts + votes // 2]
    members = np.searchsorted(block.starts, middles, "right") - 1
    offsets = middles.astype(np.int64) - block.starts[members] - LEAD_FRAMES
    rows = np.array([votes, part.song_ids[members], np.full(len(votes), number), members, offsets])
    return rows[:, rows[1] > 0]


def _best(places: NDArray[Any], count: int) -> NDArray[Any]:
    """The most voted places, one to a cell, and so few to a song that a loop cannot crowd out the rest."""
    if places.shape[1] > MAX_PLACES_PER_BLOCK:
        places = places[:, places[0] >= np.partition(places[0], -MAX_PLACES_PER_BLOCK)[-MAX_PLACES_PER_BLOCK]]
    places = places[:, np.lexsort((places[4], -places[0], places[1]))]
    cells = places[1] << 32 | (places[4] + LEAD_FRAMES) // CELL_FRAMES
    places = places[:, np.sort(np.unique(cells, return_index=True)[1])]
    places = places[:, np.arange(places.shape[1]) - np.searchsorted(places[1], places[1]) < MAX_PLACES_PER_RECORDING]
    return places[:, np.argsort(-places[0], kind="stable")[:count]]


def _scores(part: Part, members: NDArray[Any], offsets: NDArray[Any], window: Window, search: Search) -> NDArray[Any]:
    peaks = part.block.peaks
    origins = (part.block.starts[members] + LEAD_FRAMES + offsets) * TICKS_PER_FRAME
    span = round(len(window) * search.speed * TICKS_PER_FRAME)
    starts, stops = np.searchsorted(peaks.ticks, np.array([origins, origins + span], np.uint32))
    counts = stops - starts
    chosen = ranges(starts, counts)
    frames = (peaks.ticks.take(chosen) - np.repeat(origins, counts)) / (TICKS_PER_FRAME * search.speed)
    values = window.salience.take(window.cells(frames, peaks.steps.take(chosen) * (search.pitch / STEPS_PER_BIN)))
    return np.bincount(np.repeat(np.arange(len(counts)), counts), values, len(counts)) / np.sqrt(counts.clip(1))
