"""The terms of the mixed model: every group of releases that may share an effect on the rank."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tonearm_hits.features import H, factorise
from tonearm_hits.releases import Release, to_date

# An odd multiplier near 2**64 / golden ratio spreads neighbouring periods over all keys.
KEY_MIXER = np.uint64(0x9E3779B97F4A7C15)
MONTH_PART_DAYS = 6


@dataclass(frozen=True)
class Term:
    """One effect for each name, or for each name and period if `days` is set."""

    reason: str
    entity: str
    days: float = 0
    tallied: bool = False
    """Whether the mean and spread of the targets are kept too. Never for a song or an album."""
    universal: bool = False
    """Whether its counts only grow with the table, and so say nothing about a release."""

    @property
    def name(self) -> str:
        """The term's name in a model's files."""
        return f"{self.entity}_{self.days:g}"


@dataclass(frozen=True)
class Entries:
    """A sparse matrix of one term: release `rows[i]` takes `shares[i]` of effect `keys[i]`."""

    rows: NDArray[np.intp]
    keys: NDArray[np.uint64]
    shares: NDArray[np.float64]


def _month_day(day: float | None) -> list[int]:
    return [] if day is None else [to_date(day).day]


@cache
def _kinds(flags: frozenset[str]) -> str:
    return f"|{sorted(flags)}"


# What an entity is read from, and its names for each value of that.
ENTITIES: dict[str, tuple[Callable[[Release], Any], Callable[[Any], Sequence[str]]]] = {
    "artist": (attrgetter("artists.everyone"), tuple),
    "act": (attrgetter("artists.everyone"), lambda names: [",".join(names)]),
    "composer": (attrgetter("composers"), tuple),
    "song": (attrgetter("song"), lambda song: [song]),
    "album": (attrgetter("album", "artists.everyone"), lambda of: [of[0] and f"{of[0]}|{','.join(of[1])}"]),
    "album_name": (attrgetter("album"), lambda album: [album]),
    "minute": (attrgetter("day"), lambda day: [f"{day:.5f}"] if day % 1 > 0 else []),
    "genre": (attrgetter("genre"), lambda genre: [genre]),
    "kind": (attrgetter("title_flags"), lambda kinds: ["|".join(sorted(kinds)) or "plain"]),
    "artist_kind": (attrgetter("artists.everyone", "title_flags"), lambda of: [n + _kinds(of[1]) for n in of[0]]),
    "market": (lambda _: "market", lambda market: [market]),
    "timed": (attrgetter("has_time"), lambda has_time: ["timed"] if has_time else []),
    # Charts are counted in windows, and a release late in one has had little time to be played.
    "month_day": (
        attrgetter("whole_day"),
        lambda date: [f"{day + step}" for day in _month_day(date) for step in (0, 1)],
    ),
    "month_part": (
        attrgetter("whole_day"),
        lambda date: [f"{(day - 1) // MONTH_PART_DAYS}" for day in _month_day(date)],
    ),
}
ARTIST = Term("artist history", "artist", tallied=True)
ACT = Term("artist history", "act", tallied=True)
COMPOSER = Term("composer history", "composer", tallied=True)
SAME_RELEASE = Term("album", "act", 2)
TERMS = (
    ARTIST,
    ACT,
    Term("artist history", "artist_kind", tallied=True),
    Term("artist's form", "artist", 120, tallied=True),
    Term("artist's form", "artist", 20),
    SAME_RELEASE,
    Term("album", "album"),
    Term("album", "album_name", 30),
    Term("album", "minute"),
    COMPOSER,
    Term("composer history", "composer", 120),
    Term("other versions of the song", "song"),
    Term("genre", "genre", universal=True),
    Term("kind of track", "kind", universal=True),
    Term("release date", "market", 30, universal=True),
    Term("release date", "market", 3, tallied=True),
    Term("release date", "market", 1, tallied=True),
    Term("release date", "timed", 0.04, tallied=True),
    Term("day of the month", "month_day", 240, universal=True),
    Term("day of the month", "month_part", 30, universal=True),
)


def term_entries(releases: Sequence[Release], terms: Sequence[Term]) -> list[Entries]:
    """Each term's entries. A dated effect is interpolated between the two nearest periods."""
    days = np.array([release.day for release in releases])
    entities = {term.entity: ENTITIES[term.entity] for term in terms}
    undated = {entity: name_entries(map(read, releases), names) for entity, (read, names) in entities.items()}
    return [
        _in_periods(undated[term.entity], days / term.days) if term.days else undated[term.entity] for term in terms
    ]


def name_keys(names: Iterable[str]) -> NDArray[np.uint64]:
    """64 bits that stand for each name in a model's statistics."""
    blank, digests = blake2b(digest_size=8), []
    for name in names:
        hasher = blank.copy()  # quicker than a new one
        hasher.update(name.encode())
        digests.append(hasher.digest())
    return np.frombuffer(b"".join(digests), "<u8")


def name_entries(values: Iterable[H], names_of: Callable[[H], Sequence[str]]) -> Entries:
    """The entries of the names of each row's value, with shares that give every row the same variance."""
    distinct, value_of = factorise(values)
    grouped = list(map(names_of, distinct))
    names, name_of = factorise(chain.from_iterable(grouped))
    sizes = np.fromiter(map(len, grouped), np.intp)
    counts = sizes[value_of]
    rows = np.repeat(np.arange(len(value_of)), counts)
    places = name_of[np.repeat(sizes.cumsum()[value_of] - counts.cumsum(), counts) + np.arange(len(rows))]
    named = np.fromiter(map(bool, names), bool)[places]
    rows = rows[named]
    return Entries(rows, name_keys(names)[places[named]], np.bincount(rows)[rows] ** -0.5)


def _in_periods(entries: Entries, periods: NDArray[np.float64]) -> Entries:
    dated = np.isfinite(periods[entries.rows])
    rows, keys, shares = entries.rows[dated], entries.keys[dated], entries.shares[dated]
    before = np.floor(periods[rows])
    progress = periods[rows] - before
    period = before.astype(np.int64).astype(np.uint64)
    return Entries(
        np.concatenate([rows, rows]),
        np.concatenate([keys + period * KEY_MIXER, keys + (period + np.uint64(1)) * KEY_MIXER]),
        np.concatenate([shares * (1 - progress), shares * progress]),
    )
