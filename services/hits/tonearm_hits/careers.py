"""Artists' records quarter by quarter, read only up to a release's date."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tonearm_hits.features import EFFECT, FAMILIARITY, START, Familiarity, Features, Floats, album_sizes
from tonearm_hits.releases import Release
from tonearm_hits.terms import name_entries

QUARTER_DAYS = 365.25 / 4
# A song climbs for months after it enters, so its peak counts only once two whole quarters have passed.
SETTLING_QUARTERS = 2
RECENT_QUARTERS, FORM_QUARTERS, CAREER_QUARTERS = 2, 8, 60
GUEST_WEIGHT = 0.4
# A single, a few tracks and a whole album entering in one week fare differently.
FORMAT_TRACKS = (2, 4, 10)
MIDDLE_RANK = 5.5

Names = tuple[str, ...]


@dataclass(frozen=True)
class Careers:
    """One cell for each name and quarter, sorted by name. A name is an artist, a format, or an artist in a format."""

    names: NDArray[np.uint64]
    quarters: NDArray[np.int16]
    tallies: NDArray[np.float32]
    """(cells, 3): songs, the sum of their ranks, and how many reached the best rank."""

    @classmethod
    def of(cls, releases: Sequence[Release], ranks: Floats) -> Self:
        market, in_format = _format_names(releases, album_sizes(releases))
        main = name_entries((*r.artists.main, *m, *f) for r, m, f in zip(releases, market, in_format, strict=True))
        guests = name_entries(release.artists.guests for release in releases)
        rows = np.concatenate([main.rows, guests.rows])
        weights = np.where(np.arange(len(rows)) < len(main.rows), 1, GUEST_WEIGHT)
        names, name_of = np.unique(np.concatenate([main.keys, guests.keys]), return_inverse=True)
        quarters, quarter_of = np.unique(_quarters(releases)[rows], return_inverse=True)
        cells, cell_of = np.unique(name_of * len(quarters) + quarter_of, return_inverse=True)
        amounts = (weights, weights * ranks[rows], weights * (ranks[rows] == ranks.min()))
        tallies = np.column_stack([np.bincount(cell_of, amount) for amount in amounts]).astype(np.float32)
        return cls(names[cells // len(quarters)], quarters[cells % len(quarters)].astype(np.int16), tallies)

    def features(self, releases: Sequence[Release], sizes: Floats) -> Features:
        # An undated or future release is taken as the next one, not as one after years of silence.
        now = np.fmin(_quarters(releases), self.quarters.max() + 1)
        main, guests = [r.artists.main for r in releases], [r.artists.guests for r in releases]
        market, in_format = _format_names(releases, sizes)
        features: Features = {}
        for reason, names, half_lives in (
            ("artist history: career", main, [CAREER_QUARTERS]),
            ("artist's form: all", main, [RECENT_QUARTERS, FORM_QUARTERS]),
            ("artist's form: this format", in_format, [FORM_QUARTERS]),
            ("guest artists: guests", guests, [FORM_QUARTERS, CAREER_QUARTERS]),
        ):
            features |= {f"{reason} {name}": values for name, values in self._record(names, now, half_lives).items()}
        seen = np.fmin(features["artist history: career since first"], features["guest artists: guests since first"])
        features[FAMILIARITY] = np.where(np.isfinite(seen), Familiarity.ARTIST, Familiarity.NOTHING) * 1.0
        # Starting from how this format has lately fared lets old trees follow a chart whose rules change.
        lately = self._record(market, now, [FORM_QUARTERS])[f"mean rank {FORM_QUARTERS}"]
        features[START] = features[f"recent chart trend{EFFECT}format"] = np.nan_to_num(lately, nan=MIDDLE_RANK)
        return features

    def evidence(self, releases: Sequence[Release]) -> tuple[Floats, Floats]:
        """About how many songs the chart has by each release's artists, and nothing for its composers."""
        rows, cells, shares = self._cells([release.artists.everyone for release in releases])
        return np.bincount(rows, shares * self.tallies[cells, 0], len(releases)).astype(float), np.zeros(len(releases))

    def _cells(self, names: Sequence[Names]) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
        """Every pair of a row and a cell of one of its names, with that name's share of the row."""
        entries = name_entries(names)
        first = np.searchsorted(self.names, entries.keys)
        counts = np.searchsorted(self.names, entries.keys, "right") - first
        cells = np.repeat(first - counts.cumsum() + counts, counts) + np.arange(counts.sum())
        return np.repeat(entries.rows, counts), cells, np.repeat(entries.shares**2, counts)

    def _record(self, names: Sequence[Names], now: Floats, half_lives: Sequence[int]) -> Features:
        """Tallies of the quarters before `now`, fading with each half-life."""
        asked: dict[tuple[Names, float], int] = {}
        answer_of = [asked.setdefault(question, len(asked)) for question in zip(names, now.tolist(), strict=True)]
        rows, cells, shares = self._cells([names for names, _ in asked])
        ages = np.array([quarter for _, quarter in asked])[rows] - self.quarters[cells]
        rows, cells, shares, ages = (values[ages > 0] for values in (rows, cells, shares, ages))
        songs, ranks, best = self.tallies[cells].T
        record = {"since last": np.full(len(asked), np.nan), "since first": np.full(len(asked), np.nan)}
        np.fmin.at(record["since last"], rows, ages)
        np.fmax.at(record["since first"], rows, ages)
        for half_life in half_lives:
            weights = shares * 0.5 ** (ages / half_life)
            record[f"entries {half_life}"] = np.bincount(rows, weights * songs, len(asked)) * 1.0
            weights *= ages > SETTLING_QUARTERS
            settled = np.bincount(rows, weights * songs, len(asked))
            for name, amounts in (("mean rank", ranks), ("share at the top", best)):
                totals = np.bincount(rows, weights * amounts, len(asked))
                record[f"{name} {half_life}"] = totals / np.where(settled > 0, settled, np.nan)
        return {name: values[answer_of] for name, values in record.items()}

    def arrays(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        return cls(arrays["names"], arrays["quarters"], arrays["tallies"])


def _quarters(releases: Sequence[Release]) -> Floats:
    return np.floor(np.array([release.day for release in releases]) / QUARTER_DAYS)


def _format_names(releases: Sequence[Release], sizes: Floats) -> tuple[list[Names], list[Names]]:
    """For each release, the name of its format on the whole chart, and those of its artists in that format."""
    formats = np.digitize(sizes, FORMAT_TRACKS).tolist()
    pairs = zip(releases, formats, strict=True)
    in_format = [tuple(f"{name}|{kind > 1}" for name in release.artists.main) for release, kind in pairs]
    return [(f"|{kind}",) for kind in formats], in_format
