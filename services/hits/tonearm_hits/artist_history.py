"""Artists' chart records, and what such a record has lately been worth."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from itertools import permutations
from typing import Any, ClassVar, Self

import numpy as np

from tonearm_hits.features import EFFECT, FAMILIARITY, START, Familiarity, Features, Floats, reason_of
from tonearm_hits.releases import Release
from tonearm_hits.terms import name_entries, name_keys
from tonearm_hits.totals import Keys, Sums, Totals
from tonearm_shared.dsp.arrays import Flags

WEEK_DAYS, QUARTER_DAYS = 7, 365.25 / 4
# A song climbs for months after it enters, so its peak counts only once two whole quarters have passed.
SETTLING_QUARTERS = 2
# Half-lives.
ENTRY_WEEKS = (2, 8, 26, 104)
FORM_QUARTERS, CAREER_QUARTERS = (2, 6), (20, 80)
TREND_QUARTERS = 8
GUEST_DETAILS = ("known", "entries 26", "rank 6", "at the top 6", "points 6", "rank 20", "points 20")
# A single, a few tracks and a whole album entering in one week fare differently.
FORMAT_TRACKS = (2, 4, 10)
FORMAT_PRIOR_SONGS = 10
MIDDLE_RANK = 5.5
SUMS = ("formats", "entries", "peaks")


@dataclass(frozen=True)
class ArtistHistory:
    knows_who_stands_alone: ClassVar[bool] = True
    formats: Sums
    """By size of release, over quarters: songs, and the sum of their ranks."""
    entries: Sums
    """By artist, over weeks: songs. The last half-life is endless."""
    peaks: Sums
    """By artist, over quarters: songs, ranks over their format's, songs at the best rank, and reciprocal ranks."""
    weights: Floats
    """(quarters, features of `record`): a linear model for each quarter, from the peaks known before it."""
    means: Floats
    """The typical record that each of those models compares with."""
    first_quarter: float
    """The quarter of the first of those models."""
    summed_until: float
    """The records cannot be read as they stood on this day or before."""
    next_day: float
    """The day of an artist's next release, a quarter after the data."""
    acts: Keys
    """Of each whole credit, and of each run in one: `Sam & Dave` is among them, and `Sam` is not."""

    def features(self, releases: Sequence[Release], sizes: Floats) -> Features:
        days = np.array([release.day for release in releases])
        # An undated, past or far-off release is taken as the next one, not as one after years of silence.
        days = np.where(days > self.summed_until, np.minimum(days, self.next_day), self.next_day)
        record = self.record(releases, days, sizes)
        quarters = np.clip(days // QUARTER_DAYS - self.first_quarter, 0, len(self.weights) - 1).astype(int)
        terms = self.weights[quarters] * (np.column_stack(list(record.values())) - self.means[quarters])
        singles, alike = format_levels(self.formats, days, sizes)
        effects = {f"album{EFFECT}format": alike - singles}
        for name, term in zip(record, terms.T, strict=True):
            effect = f"{reason_of(name)}{EFFECT}record"
            effects[effect] = effects.get(effect, 0) + term
        is_known = record["artist history: known"] + record["guest artists: known"] > 0
        familiarity = np.where(is_known, Familiarity.ARTIST, Familiarity.NOTHING) * 1.0
        return record | effects | {START: singles + np.sum(list(effects.values()), axis=0), FAMILIARITY: familiarity}

    def record(self, releases: Sequence[Release], days: Floats, sizes: Floats) -> Features:
        """Features that are all finite and of about unit size, so that a linear model can read them."""
        main = self._strongest((release.artists.main for release in releases), days)
        guest = self._strongest((release.artists.guests for release in releases), days)
        details = {name.partition(": ")[2]: values for name, values in guest.items()}
        guests = {f"guest artists: {name}": details[name] for name in GUEST_DETAILS}
        return main | guests | {"album: log of tracks": np.log(sizes)}

    @staticmethod
    def spellings(names: Sequence[str]) -> Sequence[str]:
        """Each credited name, and each one that a separator may have cut in two: `Dan + Shay`, `Swift, Taylor`."""
        return (*names, *joined_names(names)) if len(names) > 1 else names

    def songs(self, names: Sequence[str]) -> Floats:
        """About how many songs the chart has by each name."""
        ever = np.full(len(names), self.next_day // WEEK_DAYS)
        return np.asarray(self.entries.before(name_keys(names), ever).sums[-1, 0])

    @staticmethod
    def pooled(songs: Sequence[float]) -> float:
        """The songs of a credit, which are those of its best-known act."""
        return max(songs)

    def are_acts(self, acts: Sequence[tuple[str, ...]]) -> Flags:
        """Whether each sorted tuple of names is among `acts`."""
        return np.isin(name_keys(map(",".join, acts)), self.acts)

    def _strongest(self, credits: Iterable[tuple[str, ...]], days: Floats) -> Features:
        """For each release, the record of the credited act with the most success."""
        acts = name_entries(credits, self.spellings)
        entries = self.entries.before(acts.keys, days[acts.rows] // WEEK_DAYS)
        peaks = self.peaks.before(acts.keys, _first_unsettled(days[acts.rows]))
        record = {
            "artist history: known": np.isfinite(entries.since_first) * 1.0,
            "artist history: since first": np.log1p(np.nan_to_num(entries.since_first) / 52),
            "recent releases: since last": np.log1p(np.nan_to_num(entries.since_last) / 13),
        }
        for weeks, (songs,) in zip(ENTRY_WEEKS, entries.sums[:-1], strict=True):
            record[f"recent releases: entries {weeks}"] = np.log1p(songs)
        for quarters, (songs, excess, best, points) in zip(FORM_QUARTERS + CAREER_QUARTERS, peaks.sums, strict=True):
            reason = "artist's form" if quarters in FORM_QUARTERS else "artist history"
            record[f"{reason}: rank {quarters}"] = excess / (songs + 1)
            record[f"{reason}: at the top {quarters}"] = np.log1p(best)
            record[f"{reason}: points {quarters}"] = np.log1p(points)
        order = np.lexsort((-record["recent releases: entries 104"], -record["artist history: points 20"], acts.rows))
        rows, firsts = np.unique(acts.rows[order], return_index=True)
        chosen = np.zeros((len(record), len(days)))
        chosen[:, rows] = [values[order[firsts]] for values in record.values()]
        return dict(zip(record, chosen, strict=True))

    def arrays(self) -> dict[str, Any]:
        arrays = asdict(self)
        for name in SUMS:
            assert isinstance(getattr(self, name), Totals), "Only totals may be saved."
            arrays |= {f"{name}.{part}": array for part, array in arrays.pop(name).items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        formats, entries, peaks = (Totals(*(arrays[f"{name}.{f.name}"] for f in fields(Totals))) for name in SUMS)
        arrays = {"acts": entries.names, **arrays}  # the first charts were saved without
        return cls(formats, entries, peaks, *(arrays[f.name] for f in fields(cls) if f.name not in SUMS))


def format_keys(sizes: Floats) -> Keys:
    return np.digitize(sizes, FORMAT_TRACKS).astype(np.uint64)


def format_levels(formats: Sums, days: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """The rank that singles have lately reached, and that of releases of each size. A rare size leans on singles."""

    def level(keys: Keys, prior: Floats | float) -> Floats:
        songs, ranks = formats.before(keys, _first_unsettled(days)).sums[0]
        return np.asarray((ranks + FORMAT_PRIOR_SONGS * prior) / (songs + FORMAT_PRIOR_SONGS))

    singles = level(format_keys(np.ones(len(days))), MIDDLE_RANK)
    return singles, np.where(sizes > 1, level(format_keys(sizes), singles), singles)


def joined_names(names: Sequence[str], link: str = "") -> Iterator[str]:
    """Each two names as one, in either order."""
    return map(link.join, permutations(names, 2))


def _first_unsettled(days: Floats) -> Floats:
    """The first quarter whose peaks may not yet be known on each day."""
    return days // QUARTER_DAYS - SETTLING_QUARTERS
