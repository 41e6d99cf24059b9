"""Ways to hold releases out: at random, by album, and forward in time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tonearm_hits.features import Floats
from tonearm_hits.intervals import Period
from tonearm_hits.training.dataset import Dataset

FOLDS = 10
FORWARD_CUT = 0.8
WINDOW_CUTS = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
# The share of all rows in a forward window. It is about as far ahead as a chart's intervals are said to hold.
WINDOW_SHARE = 0.25
REACH_SHARE = 1 / 3
MAX_REACH_DAYS = 5 * 365.25


@dataclass(frozen=True)
class Split:
    train: NDArray[np.intp]
    test: NDArray[np.intp]
    is_forward: bool = False


def numbered_folds(fold_of: NDArray[np.intp], count: int) -> list[Split]:
    """`fold_of` says in which fold each row is held out."""
    return [Split(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(count)]


def group_folds(groups: NDArray[np.intp], rng: np.random.Generator, count: int = FOLDS) -> list[Split]:
    """Folds that keep each group, numbered from 0, on one side."""
    splits = numbered_folds((rng.permutation(groups.max() + 1) % count)[groups], count)
    return [split for split in splits if len(split.train) and len(split.test)]


def random_folds(data: Dataset, rng: np.random.Generator) -> list[Split]:
    return group_folds(np.arange(len(data)), rng)


def album_groups(data: Dataset) -> NDArray[np.intp]:
    """An album is all that was released in one minute, or by one act on a day whose time is unknown."""
    numbers: dict[object, int] = {}
    keys = (r.day if r.has_time else r.album_key or f"row {row}" for row, r in enumerate(data.releases))
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def album_folds(data: Dataset, rng: np.random.Generator) -> list[Split]:
    return group_folds(album_groups(data), rng)


def time_shares(data: Dataset) -> Floats:
    """For each release, the share of all that came strictly before it. Undated ones come first.

    With fewer than two dates, the order of the rows stands for time.
    """
    days = np.nan_to_num(data.days, nan=-np.inf) if data.has_dates else np.arange(len(data))
    return np.searchsorted(np.sort(days), days) / len(data)


def forward_split(data: Dataset) -> Split:
    """The latest fifth, or the nearest to it that does not part the releases of one moment."""
    shares = time_shares(data)
    cuts = np.unique(shares)[1:]
    cut = cuts[np.abs(cuts - FORWARD_CUT).argmin()]
    return Split(np.flatnonzero(shares < cut), np.flatnonzero(shares >= cut), is_forward=True)


def forward_windows(data: Dataset) -> list[Split]:
    shares = time_shares(data)
    windows = [
        Split(
            np.flatnonzero(shares < cut),
            np.flatnonzero((shares >= cut) & (shares < cut + WINDOW_SHARE)),
            is_forward=True,
        )
        for cut in WINDOW_CUTS
    ]
    return [window for window in windows if len(window.test)]


def period_of(days: Floats) -> Period | None:
    if np.isnan(days).all():
        return None
    first, last = float(np.nanmin(days)), float(np.nanmax(days))
    return Period(first=first, last=last, reach=min(REACH_SHARE * (last - first), MAX_REACH_DAYS))
