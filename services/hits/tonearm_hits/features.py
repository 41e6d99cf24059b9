"""The features that a release has by itself, for training and serving alike.

A feature is named `reason: detail`. Contributions are summed by reason, which is what a user reads.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from enum import IntEnum
from itertools import count
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from tonearm_hits.names import FLAGS
from tonearm_hits.releases import Release

Floats = NDArray[np.float64]
Features = dict[str, Floats]
H = TypeVar("H", bound=Hashable)

FAMILIARITY = "artist history: familiarity"
START = "start: sum of the effects"
EFFECT = ": effect of "
# Hours are counted from noon, so that an evening's releases stay together past midnight.
NOON = 0.5


class Familiarity(IntEnum):
    """The most that a chart knows about a release."""

    ALBUM = 0
    ARTIST = 1
    NOTHING = 2


def reason_of(feature: str) -> str:
    return feature.rpartition(": ")[0]


def factorise(values: Iterable[H]) -> tuple[list[H], NDArray[np.intp]]:
    """The distinct values, and each value's place among them, so that work is done once for all that repeat."""
    places = defaultdict[H, int](count().__next__)
    place_of = np.fromiter(map(places.__getitem__, values), np.intp)
    return list(places), place_of


def album_sizes(releases: Sequence[Release]) -> Floats:
    """How many different tracks each release's album has here: all that rows learn from each other."""
    albums, album_of = factorise(release.album_key for release in releases)
    _, title_of = factorise(release.title for release in releases)
    sizes = np.bincount(np.unique(album_of * len(releases) + title_of) // max(len(releases), 1))
    return np.where([album is not None for album in albums], sizes, 1.0)[album_of]


def own_features(releases: Sequence[Release], sizes: Floats, number_columns: Sequence[str]) -> Features:
    """What the row itself says, with NaN for what it leaves out."""
    days = np.array([release.day for release in releases])
    columns: dict[str, Floats | Sequence[float | None]] = {
        "album: tracks": sizes,
        "album: named": [bool(r.album) for r in releases],
        "album: title track": [bool(r.song) and r.album.startswith(r.song) for r in releases],
        "title: length": [len(r.title) or None for r in releases],
        "title: words": [len(r.song.split()) or None for r in releases],
        "collaboration: main artists": [len(r.artists.main) for r in releases],
        "collaboration: guests": [len(r.artists.guests) for r in releases],
        "composer history: composers": [len(r.composers) for r in releases],
        "composer history: own song": [not set(r.composers).isdisjoint(r.artists.main) for r in releases],
        "duration: seconds": [r.duration for r in releases],
        "time of release: hour": np.where(days % 1 > 0, (days - NOON) % 1, np.nan),
        "time of release: weekday": np.floor(days) % 7,
        "release date: day": days,
        **_flag_columns("kind of track", (r.title_flags for r in releases)),
        **_flag_columns("album", (r.album_flags for r in releases)),
        **{f"{name}: value": [r.numbers.get(name) for r in releases] for name in number_columns},
    }
    return {name: np.array(values, float) for name, values in columns.items()}


def _flag_columns(reason: str, flags: Iterable[frozenset[str]]) -> Features:
    distinct, places = factorise(flags)
    return {f"{reason}: {flag}": np.array([flag in each for each in distinct], float)[places] for flag in FLAGS}
