"""Send each release to the chart that knows it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tonearm_hits.answers import describe
from tonearm_hits.chart import Chart
from tonearm_hits.credits import COMPILATION
from tonearm_hits.effects import Effects
from tonearm_hits.features import Floats, album_sizes
from tonearm_hits.matching import Match, match_credits
from tonearm_hits.releases import COLUMNS, Release, parse_releases, to_date
from tonearm_shared.contract.common import ModelRef
from tonearm_shared.contract.hits import RankedTrack
from tonearm_shared.tables import Column

BLOCK_ROWS = 20_000
ECHOED = ("id", "title", "artist_name")

Track = dict[str, Any]


@dataclass(frozen=True)
class Market:
    """A chart under its name."""

    ref: ModelRef
    chart: Chart

    def can_rank(self, release: Release) -> bool:
        layout = self.chart.layout
        if layout.number_columns and any(release.numbers.get(name) is not None for name in layout.number_columns):
            return True
        return bool(release.artists.main) if layout.history else not layout.number_columns

    def spans_year_of(self, release: Release) -> bool:
        period = self.chart.layout.period
        if not (period and release.is_dated):
            return False
        return to_date(period.first).year <= to_date(release.day).year <= to_date(period.last).year

    def matches(self, releases: Sequence[Release]) -> list[Match]:
        # Rows with one credit share one object.
        credits = {id(release.artists): release.artists for release in releases}
        found = dict(zip(credits, match_credits(self.chart.history, list(credits.values())), strict=True))
        return [found[id(release.artists)] for release in releases]

    def evidence(self, releases: Sequence[Release], matches: Sequence[Match]) -> Floats:
        """How much speaks for each release being of this market, in songs."""
        songs = np.array([0 if match.credit.main == COMPILATION else match.songs for match in matches], float)
        history = self.chart.history
        return songs + history.composer_evidence(releases) if isinstance(history, Effects) else songs


@dataclass(frozen=True)
class Ranker:
    """One chart that the caller picked, or several to choose among for each row."""

    markets: Sequence[Market]

    @property
    def ref(self) -> ModelRef:
        refs = [market.ref for market in self.markets]
        return ModelRef(name="+".join(ref.name for ref in refs), version="+".join(ref.version for ref in refs))

    @property
    def number_columns(self) -> list[str]:
        return list(dict.fromkeys(name for market in self.markets for name in market.chart.layout.number_columns))

    @property
    def columns(self) -> list[Column]:
        """What a table needs for these charts. One that reads no names asks for none."""
        reads_names = any(market.chart.history for market in self.markets)
        known = [replace(column, required=column.required and reads_names) for column in COLUMNS]
        return [*known, *(Column(name, "number", required=True) for name in self.number_columns)]

    def rank(self, table: Mapping[str, Sequence[Any]], *, explain: bool = True) -> Iterator[list[Track]]:
        """Blocks of one `RankedTrack` for each row, as a dictionary. `table` has its columns by name."""
        releases = parse_releases(table, self.number_columns)
        sizes, blank = album_sizes(releases), RankedTrack().model_dump()
        matches = [market.matches(releases) for market in self.markets]
        for start in range(0, len(releases), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            tracks = [blank.copy() for _ in releases[block]]
            for name in table.keys() & ECHOED:
                for track, value in zip(tracks, table[name][block], strict=True):
                    track[name] = value
            self._answer(tracks, releases[block], sizes[block], [found[block] for found in matches], explain)
            yield tracks

    def _answer(
        self, tracks: list[Track], releases: list[Release], sizes: Floats, matches: list[list[Match]], explain: bool
    ) -> None:
        evidence = np.array([m.evidence(releases, found) for m, found in zip(self.markets, matches, strict=True)])
        is_placed = np.logical_or(evidence.max(axis=0), len(self.markets) == 1).tolist()
        routed: list[list[int]] = [[] for _ in self.markets]
        for row, (release, choice) in enumerate(zip(releases, evidence.argmax(axis=0).tolist(), strict=True)):
            if not self.markets[choice].can_rank(release):
                tracks[row]["reason"] = "no_metadata"
            elif is_placed[row] or self.markets[choice].spans_year_of(release):
                routed[choice].append(row)
            else:
                tracks[row]["reason"] = "out_of_market"
        for market, rows, found in zip(self.markets, routed, matches, strict=True):
            if rows:
                read = [releases[row].credited_to(found[row].credit) for row in rows]
                forecast = market.chart.forecast(read, sizes[rows], explain=explain)
                for name, values in describe(forecast, market.ref.name, [found[row] for row in rows]).items():
                    for row, value in zip(rows, values, strict=True):
                        tracks[row][name] = value
