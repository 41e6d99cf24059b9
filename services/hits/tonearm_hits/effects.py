"""What a mixed model learnt about each artist, composer, album and period, as features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from tonearm_hits.features import EFFECT, FAMILIARITY, START, Familiarity, Features, Floats
from tonearm_hits.releases import Release
from tonearm_hits.terms import ACT, ARTIST, COMPOSER, SAME_RELEASE, TERMS, Entries, Term, name_entries, term_entries
from tonearm_shared.dsp.arrays import Flags

# A composer says less about a row's market than an artist with a few songs, but more than a one-off.
COMPOSER_EVIDENCE_SONGS = 2
# A sum and a sum of squares would give the targets of one or two songs back.
UNTALLIED_SONGS = 2


@dataclass(frozen=True)
class Effects:
    """For each term, sorted keys and their statistics.

    The columns are the effect and the count, and for a tallied term the sum of the centred targets
    and of their squares. Both are zero up to a count of `UNTALLIED_SONGS`.
    """

    knows_who_stands_alone: ClassVar[bool] = False
    """`are_acts` is false for a singer who has only had songs with others."""
    mean: float
    keys: Mapping[str, NDArray[np.uint64]]
    statistics: Mapping[str, NDArray[np.float32]]

    def features(self, releases: Sequence[Release]) -> Features:
        features = {START: np.full(len(releases), self.mean)}
        for term, entries in zip(TERMS, term_entries(releases, TERMS), strict=True):
            effect, count, *tallies = self._look_up(term, entries, len(releases))
            features[START] += effect
            features[f"{term.reason}{EFFECT}{term.name}"] = effect
            if not term.universal:
                features[_count(term)] = count
            if tallies:
                *sums, tallied = tallies
                mean, square = np.array(sums) / np.where(tallied > 0, tallied, np.nan)
                features[f"{term.reason}: mean of {term.name}"] = self.mean + mean
                features[f"{term.reason}: variance of {term.name}"] = (square - mean**2).round(3)
        seen = [features[_count(SAME_RELEASE)] > 0, features[_count(ARTIST)] > 0]
        features[FAMILIARITY] = np.select(seen, [Familiarity.ALBUM, Familiarity.ARTIST], Familiarity.NOTHING) * 1.0
        return features

    @staticmethod
    def spellings(names: Sequence[str]) -> Sequence[str]:
        """The names under which a credit's artists may be known."""
        return names

    def songs(self, names: Sequence[str]) -> Floats:
        """About how many songs the chart has by each name."""
        return self._counts(ARTIST, name_entries(names, lambda name: [name]), len(names))

    @staticmethod
    def pooled(songs: Sequence[float]) -> float:
        """The songs of a credit, from those of its spellings."""
        return float(sum(songs) / len(songs) ** 0.5)

    def are_acts(self, acts: Sequence[tuple[str, ...]]) -> Flags:
        """Whether each sorted tuple of names has been the whole credit of a song."""
        return self._counts(ACT, name_entries(acts, lambda names: [",".join(names)]), len(acts)) > 0

    def composer_evidence(self, releases: Sequence[Release]) -> Floats:
        """The worth of knowing each release's composers, in songs."""
        [entries] = term_entries(releases, [COMPOSER])
        return np.where(self._counts(COMPOSER, entries, len(releases)) > 0, COMPOSER_EVIDENCE_SONGS, 0.0)

    def _counts(self, term: Term, entries: Entries, count: int) -> Floats:
        return np.asarray(self._look_up(term, entries, count)[1])

    def _look_up(self, term: Term, entries: Entries, count: int) -> Floats:
        """Each release's weighted sum of the term's statistics, then of the counts behind its tallies, if any."""
        keys, statistics = self.keys[term.name], self.statistics[term.name]
        places = np.searchsorted(keys, entries.keys)
        found = places < len(keys)
        found[found] = keys[places[found]] == entries.keys[found]
        cells = statistics[places[found]]
        if term.tallied:
            cells = np.column_stack([cells, cells[:, 1] * (cells[:, 1] > UNTALLIED_SONGS)])
        shares = entries.shares[found, None] * cells
        return np.array([np.bincount(entries.rows[found], column, count) for column in shares.T], float)

    def arrays(self) -> dict[str, Any]:
        return {
            "mean": self.mean,
            **{f"keys.{name}": keys for name, keys in self.keys.items()},
            **{f"statistics.{name}": values for name, values in self.statistics.items()},
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        return cls(
            float(arrays["mean"]),
            {term.name: arrays[f"keys.{term.name}"] for term in TERMS},
            {term.name: arrays[f"statistics.{term.name}"] for term in TERMS},
        )


def _count(term: Term) -> str:
    return f"{term.reason}: count of {term.name}"
