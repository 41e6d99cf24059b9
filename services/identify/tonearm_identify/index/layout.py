"""Which recordings share a block. It follows from their ids alone, so all replicas want the same files."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from tonearm_identify.index.block import LAYOUT

LARGEST_BLOCK_IDS, SMALLEST_BLOCK_IDS, BRANCHES = 1024, 16, 4
MAX_BLOCK_PEAKS = 12_000_000  # bounds the memory of a build
MAX_BLOCK_SECONDS = 4_000_000  # keeps ticks within 32 bits


class Entry(NamedTuple):
    """A stored recording, without its peaks."""

    id: int
    song_id: int
    digest: str
    peak_count: int
    duration: float


def block_name(digests: Iterable[str]) -> str:
    """Named for its contents, a file can never be stale, whatever happens to the database."""
    return hashlib.sha256(" ".join([str(LAYOUT), *digests]).encode()).hexdigest()[:32]


def plan(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """Blocks by name, for entries in order of id.

    Ids fall in aligned blocks of 1024. The block that still grows is cut in four, and so on down to 16, so an
    enrolment mostly rebuilds one small block and a deletion only the block that held it.
    """
    groups = _groups(entries, LARGEST_BLOCK_IDS, entries[-1].id) if entries else ()
    return {block_name(entry.digest for entry in block): block for block in groups}


def _groups(entries: Sequence[Entry], size: int, last_id: int) -> Iterator[list[Entry]]:
    for number, members in groupby(entries, lambda entry: entry.id // size):
        block = list(members)
        grows = number == last_id // size and size > SMALLEST_BLOCK_IDS
        too_large = (
            sum(entry.peak_count for entry in block) > MAX_BLOCK_PEAKS
            or sum(entry.duration for entry in block) > MAX_BLOCK_SECONDS
        )
        if size > 1 and (grows or too_large):
            yield from _groups(block, size // BRANCHES, last_id)
        else:
            yield block
