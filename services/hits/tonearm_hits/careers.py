"""Artists' records quarter by quarter, read only up to a release's date."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tonearm_hits.features import FAMILIARITY, Familiarity, Features, Floats
from tonearm_hits.releases import Release
from tonearm_hits.terms import name_entries

QUARTER_DAYS = 365.25 / 4
# A song climbs for months after it enters, so its peak counts only once two whole quarters have passed.
SETTLING_QUARTERS = 2
HALF_LIVES_QUARTERS = (2, 8, 60)
GUEST_WEIGHT = 0.4


@dataclass(frozen=True)
class Careers:
    """One cell for each artist and quarter, sorted by artist."""

    artists: NDArray[np.uint64]
    quarters: NDArray[np.int16]
    tallies: NDArray[np.float32]
    """(cells, 3): songs, the sum of their ranks, and how many reached the best rank."""

    @classmethod
    def of(cls, releases: Sequence[Release], ranks: Floats) -> Self:
        main = name_entries(release.artists.main for release in releases)
        guests = name_entries(release.artists.guests for release in releases)
        rows = np.concatenate([main.rows, guests.rows])
        weights = np.where(np.arange(len(rows)) < len(main.rows), 1, GUEST_WEIGHT)
        quarters = _quarters(releases).astype(np.int16)
        pairs = np.rec.fromarrays([np.concatenate([main.keys, guests.keys]), quarters[rows]], names="artist,quarter")
        cells, cell_of = np.unique(pairs, return_inverse=True)
        amounts = (weights, weights * ranks[rows], weights * (ranks[rows] == ranks.min()))
        tallies = np.column_stack([np.bincount(cell_of, amount) for amount in amounts])
        return cls(cells["artist"].copy(), cells["quarter"].copy(), tallies.astype(np.float32))

    def features(self, releases: Sequence[Release]) -> Features:
        # An undated or future release is taken as the next one, not as one after years of silence.
        now = np.fmin(_quarters(releases), self.quarters.max() + 1)
        main = self._record("artist history", "artist's form", [r.artists.main for r in releases], now)
        guests = self._record("guest artists", "guest artists", [r.artists.guests for r in releases], now)
        is_known = np.isfinite(main["artist history: since debut"]) | np.isfinite(guests["guest artists: since debut"])
        return {**main, **guests, FAMILIARITY: np.where(is_known, Familiarity.ARTIST, Familiarity.NOTHING) * 1.0}

    def evidence(self, releases: Sequence[Release]) -> tuple[Floats, Floats]:
        """About how many songs the chart has by each release's artists, and nothing for its composers."""
        rows, cells, shares = self._cells([release.artists.everyone for release in releases])
        return np.bincount(rows, shares * self.tallies[cells, 0], len(releases)) * 1.0, np.zeros(len(releases))

    def _cells(self, names: Sequence[Sequence[str]]) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
        """Every pair of a row and a cell of one of its names, with that name's share of the row."""
        entries = name_entries(names)
        first = np.searchsorted(self.artists, entries.keys)
        counts = np.searchsorted(self.artists, entries.keys, "right") - first
        cells = np.repeat(first - counts.cumsum() + counts, counts) + np.arange(counts.sum())
        return np.repeat(entries.rows, counts), cells, np.repeat(entries.shares**2, counts)

    def _record(self, career: str, form: str, names: Sequence[Sequence[str]], now: Floats) -> Features:
        rows, cells, shares = self._cells(names)
        ages = now[rows] - self.quarters[cells]
        rows, cells, shares, ages = (values[ages > 0] for values in (rows, cells, shares, ages))
        songs, ranks, best = self.tallies[cells].T
        latest, debut = np.full((2, len(now)), np.nan)
        np.fmin.at(latest, rows, ages)
        np.fmax.at(debut, rows, ages)
        features = {f"{form}: since last entry": latest, f"{career}: since debut": debut}
        for half_life in HALF_LIVES_QUARTERS:
            reason = career if half_life == max(HALF_LIVES_QUARTERS) else form
            weights = shares * 0.5 ** (ages / half_life)
            features[f"{reason}: entries {half_life}"] = np.bincount(rows, weights * songs, len(now)) * 1.0
            weights *= ages > SETTLING_QUARTERS
            settled = np.bincount(rows, weights * songs, len(now))
            for name, amounts in (("mean rank", ranks), ("share at the top", best)):
                totals = np.bincount(rows, weights * amounts, len(now))
                features[f"{reason}: {name} {half_life}"] = totals / np.where(settled > 0, settled, np.nan)
        return features

    def arrays(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        return cls(arrays["artists"], arrays["quarters"], arrays["tallies"])


def _quarters(releases: Sequence[Release]) -> Floats:
    return np.floor(np.array([release.day for release in releases]) / QUARTER_DAYS)
