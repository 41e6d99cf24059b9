"""The terms of the mixed model: every group of releases that may share an effect on the rank."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from tonearm_hits.names import name_hash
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


def _act(release: Release) -> str:
    return ",".join(release.artists.everyone)


def _kinds(release: Release) -> list[str]:
    return sorted(release.title_flags)


def _month_day(release: Release) -> list[int]:
    return [to_date(release.day).day] if release.is_dated else []


ENTITIES: dict[str, Callable[[Release], Sequence[str]]] = {
    "artist": lambda r: r.artists.everyone,
    "act": lambda r: [_act(r)],
    "composer": lambda r: r.composers,
    "song": lambda r: [r.song],
    "album": lambda r: [r.album and f"{r.album}|{_act(r)}"],
    "album_name": lambda r: [r.album],
    "minute": lambda r: [f"{r.day:.5f}"] if r.has_time else [],
    "genre": lambda r: [r.genre],
    "kind": lambda r: ["|".join(_kinds(r)) or "plain"],
    "artist_kind": lambda r: [f"{name}|{_kinds(r)}" for name in r.artists.everyone],
    "market": lambda r: ["market"],
    "timed": lambda r: ["timed"] if r.has_time else [],
    # Charts are counted in windows, and a release late in one has had little time to be played.
    "month_day": lambda r: [f"{day + step}" for day in _month_day(r) for step in (0, 1)],
    "month_part": lambda r: [f"{(day - 1) // MONTH_PART_DAYS}" for day in _month_day(r)],
}
ARTIST = Term("artist history", "artist", tallied=True)
COMPOSER = Term("composer history", "composer", tallied=True)
SAME_RELEASE = Term("album", "act", 2)
TERMS = (
    ARTIST,
    Term("artist history", "act", tallied=True),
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
    entities = {term.entity for term in terms}
    undated = {entity: name_entries(map(ENTITIES[entity], releases)) for entity in entities}
    return [
        _in_periods(undated[term.entity], days / term.days) if term.days else undated[term.entity] for term in terms
    ]


def name_entries(names_by_row: Iterable[Sequence[str]]) -> Entries:
    """The entries of each row's names, with shares that give every row the same variance."""
    grouped = list(names_by_row)
    names = list(chain.from_iterable(grouped))
    keys = {name: name_hash(name) for name in set(names)}
    named = np.fromiter(map(bool, names), bool)
    rows = np.repeat(np.arange(len(grouped)), np.fromiter(map(len, grouped), np.intp))[named]
    return Entries(rows, np.fromiter(map(keys.get, names), np.uint64)[named], np.bincount(rows)[rows] ** -0.5)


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
