"""Places that landmarks voted for, ranked by the query's spectrum at each song's peaks."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tonearm_identify.index.block import LEAD_FRAMES, Index, IndexBlock
from tonearm_identify.matching.landmarks import ranges
from tonearm_identify.matching.peaks import STEPS_PER_BIN, TICKS_PER_FRAME, Peaks, rank_weights
from tonearm_identify.matching.searches import Search
from tonearm_identify.matching.spectrum import BLOCK_FRAMES
from tonearm_identify.matching.voting import vote
from tonearm_identify.matching.window import Alignment, Window
from tonearm_shared.dsp.arrays import Floats, Ints

STING_BLOCKS = 3
MAX_SCORED = 2500  # by one process, in one search


class Candidate(NamedTuple):
    score: float  # the query's salience at the song's peaks, as a z-score in which strong peaks weigh more
    sting_score: float  # the same, over the best three seconds
    even_score: float  # with every peak at one weight
    votes: int
    song_id: int
    digest: str  # of the recording
    alignment: Alignment  # of the window's first frame


class Finder(Protocol):
    """The enrolled recordings, wherever their index is."""

    def __bool__(self) -> bool:
        """False if there is surely nothing to find."""

    def candidates(self, window: Window, search: Search) -> list[Candidate]: ...

    def peaks(self, digest: str) -> Peaks: ...


@dataclass(frozen=True)
class LocalFinder:
    index: Index
    shards: int = 1  # of which this index is one

    def __bool__(self) -> bool:
        return bool(self.index)

    def scaled(self, search: Search) -> Search:
        return search.scaled_to(sum(len(part.block.postings) for part in self.index), self.shards)

    def candidates(self, window: Window, search: Search) -> list[Candidate]:
        places = vote(self.index, window.all_peaks, self.scaled(search))[:, :MAX_SCORED]
        found: list[Candidate] = []
        for number in np.unique(places[2]).tolist():
            block = self.index[number].block
            votes, song_ids, _, members, offsets, changes = places[:, places[2] == number]
            speeds, pitches = np.array(search.changes, float)[changes].T
            scores = _scores(block, window, block.starts[members] + LEAD_FRAMES + offsets, speeds, pitches)
            digests = [block.digests[member] for member in members]
            alignments = map(Alignment, offsets.tolist(), speeds.tolist(), pitches.tolist())
            found += map(Candidate, *scores.tolist(), votes.tolist(), song_ids.tolist(), digests, alignments)
        return found

    def peaks(self, digest: str) -> Peaks:
        """No peaks, if the recording has been deleted."""
        for part in self.index:
            if digest in part.block.members:
                return part.block.recording(part.block.members[digest])
        return Peaks.from_bytes(b"")


def _scores(block: IndexBlock, window: Window, origins: Ints, speeds: Floats, pitches: Floats) -> Floats:
    """Rows of the three scores, for the places where the window begins at these frames of the block."""
    peaks, ticks = block.peaks, origins * TICKS_PER_FRAME
    edges = np.array([ticks, ticks + len(window) * speeds * TICKS_PER_FRAME], np.uint32)
    starts, stops = np.searchsorted(peaks.ticks, edges)
    counts = stops - starts
    chosen = ranges(starts, counts)
    frames = (peaks.ticks.take(chosen) - np.repeat(ticks, counts)) / np.repeat(TICKS_PER_FRAME * speeds, counts)
    values = window.salience_at(frames, np.repeat(pitches / STEPS_PER_BIN, counts) * peaks.steps.take(chosen))

    width = max(STING_BLOCKS, len(window) // BLOCK_FRAMES + 1)
    cells = np.repeat(np.arange(len(counts)) * width, counts) + frames.astype(np.intp) // BLOCK_FRAMES
    weights = rank_weights(peaks.ranks.take(chosen))
    terms = weights * values, weights**2, values
    totals = np.array([np.bincount(cells, each, len(counts) * width) for each in terms]).reshape(3, -1, width)
    sums, squares, even = totals.sum(axis=2)
    sting_sums, sting_squares = sliding_window_view(totals[:2], STING_BLOCKS, axis=2).sum(axis=3)
    stings = (sting_sums / np.sqrt(sting_squares.clip(1))).max(axis=1)
    return np.array([sums / np.sqrt(squares.clip(1)), stings, even / np.sqrt(counts.clip(1))])
