"""Recordings laid end to end on one timeline, with an inverted list of their landmarks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tonearm_identify.matching.landmarks import HASHES, landmarks
from tonearm_identify.matching.peaks import FIELD_TYPES, TICKS_PER_FRAME, Peaks

LAYOUT = 1  # of the landmarks and the arrays. It is part of each file's name, so a change just rebuilds the cache.
INDEXED_PER_BLOCK = 14
LEAD_FRAMES = 512  # of silence before each recording, so that no window of a query can span two recordings
POSITION_BITS = 32
ARRAY_TYPES = (np.dtype("S32"), *[np.dtype("<u4")] * 3, *FIELD_TYPES)


@dataclass(frozen=True, eq=False)
class IndexBlock:
    names: NDArray[np.bytes_]  # each recording's digest
    starts: NDArray[np.uint32]  # the frame at which each recording's lead begins, then the end of the last
    directory: NDArray[np.uint32]  # hash h has postings[directory[h] : directory[h + 1]]
    postings: NDArray[np.uint32]  # frames
    peaks: Peaks

    @classmethod
    def build(cls, recordings: Mapping[str, Peaks]) -> Self:
        """From at least one recording's peaks, by digest."""
        starts, placed, keys = [0], [], []
        for peaks in recordings.values():
            origin = starts[-1] + LEAD_FRAMES
            placed.append(replace(peaks, ticks=peaks.ticks + np.uint32(origin * TICKS_PER_FRAME)))
            strongest = placed[-1][peaks.ranks < INDEXED_PER_BLOCK]
            hashes, frames = landmarks(strongest.frames, strongest.bins)
            keys.append(hashes << POSITION_BITS | frames)
            starts.append(origin + int(peaks.ticks.max(initial=0)) // TICKS_PER_FRAME + 2)
        ordered = np.concatenate(keys)
        keys.clear()
        ordered.sort()
        postings = ordered.astype("<u4")
        ordered >>= POSITION_BITS
        directory = np.zeros(HASHES + 1, "<u4")
        np.cumsum(np.bincount(ordered, minlength=HASHES), out=directory[1:], dtype="<u4")
        return cls(np.array(list(recordings), "S32"), np.array(starts, "<u4"), directory, postings, Peaks.join(placed))

    @classmethod
    def from_arrays(cls, arrays: Sequence[NDArray[Any]]) -> Self:
        names, starts, directory, postings, *fields = arrays
        return cls(names, starts, directory, postings, Peaks(*fields))

    def arrays(self) -> list[NDArray[Any]]:
        """Of ARRAY_TYPES."""
        return [self.names, self.starts, self.directory, self.postings, *self.peaks.fields()]

    @cached_property
    def digests(self) -> list[str]:
        return list(self.names.astype(str).tolist())

    @cached_property
    def members(self) -> dict[str, int]:
        return {digest: member for member, digest in enumerate(self.digests)}

    def recording(self, member: int) -> Peaks:
        """One recording's peaks, on its own timeline."""
        bounds = self.starts[member : member + 2] * np.uint32(TICKS_PER_FRAME)
        peaks = self.peaks[slice(*np.searchsorted(self.peaks.ticks, bounds))]
        return replace(peaks, ticks=peaks.ticks - bounds[0] - np.uint32(LEAD_FRAMES * TICKS_PER_FRAME))


class Part(NamedTuple):
    """A block as the current catalog sees it."""

    block: IndexBlock
    song_ids: NDArray[np.int64]  # of each member; 0 for one that is deleted, or that an earlier part holds


Index = tuple[Part, ...]


def assemble(blocks: Iterable[IndexBlock], song_ids: Mapping[str, int]) -> Index:
    """The blocks that are needed to search each of these recordings (by digest) once."""
    unclaimed = dict(song_ids)
    parts = (Part(each, np.array([unclaimed.pop(digest, 0) for digest in each.digests])) for each in blocks)
    return tuple(part for part in parts if part.song_ids.any())
