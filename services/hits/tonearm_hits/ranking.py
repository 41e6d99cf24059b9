"""Send each release to the chart that knows it, and put the forecasts into words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tonearm_hits.chart import Chart, Forecast
from tonearm_hits.features import Floats, album_sizes
from tonearm_hits.names import COMPILATION
from tonearm_hits.releases import COLUMNS, Release, parse_releases, to_date
from tonearm_shared.contract.common import ModelRef
from tonearm_shared.contract.hits import RankedTrack
from tonearm_shared.tables import Column
from tonearm_shared.workers import checkpoint

# The first takes a tie, and any release of its years that no chart knows.
DEFAULT_CHARTS = ("zalo", "hot100")
BLOCK_ROWS = 2000
MAX_REASONS = 4
MIN_EFFECT = 0.05
ARTIST_REASONS = ("artist history", "artist's form", "recent releases")


@dataclass(frozen=True)
class Market:
    """A chart under its name."""

    ref: ModelRef
    chart: Chart

    def can_rank(self, release: Release) -> bool:
        layout = self.chart.layout
        has_numbers = any(release.numbers.get(name) is not None for name in layout.number_columns)
        return has_numbers or (bool(release.artists.main) if layout.history else not layout.number_columns)

    def spans_year_of(self, release: Release) -> bool:
        period = self.chart.layout.period
        if not (period and release.is_dated):
            return False
        return to_date(period.first).year <= to_date(release.day).year <= to_date(period.last).year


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

    def rank(self, rows: Sequence[Mapping[str, Any]], *, explain: bool = True) -> list[dict[str, Any]]:
        """A `RankedTrack` for each row, as a dictionary."""
        releases = parse_releases(rows, self.number_columns)
        sizes, blank = album_sizes(releases), RankedTrack().model_dump()
        tracks = [blank | {name: row.get(name) for name in ("id", "title", "artist_name")} for row in rows]
        for start in range(0, len(rows), BLOCK_ROWS):
            checkpoint()
            block = slice(start, start + BLOCK_ROWS)
            for index, answer in self._answers(releases[block], sizes[block], explain):
                tracks[start + index] |= answer
        return tracks

    def _answers(self, releases: list[Release], sizes: Floats, explain: bool) -> Iterator[tuple[int, dict[str, Any]]]:
        nothing = np.zeros((2, len(releases)))
        songs, composers = np.stack(
            [m.chart.history.evidence(releases) if m.chart.history else nothing for m in self.markets], axis=1
        )
        evidence = songs * [release.artists.main != COMPILATION for release in releases] + composers
        routed: list[list[int]] = [[] for _ in self.markets]
        for index, (release, choice) in enumerate(zip(releases, evidence.argmax(axis=0), strict=True)):
            if not self.markets[choice].can_rank(release):
                yield index, {"reason": "no_metadata"}
            elif len(self.markets) == 1 or evidence[choice, index] or self.markets[choice].spans_year_of(release):
                routed[choice].append(index)
            else:
                yield index, {"reason": "out_of_market"}
        for market, indices, known in zip(self.markets, routed, songs > 0, strict=True):
            if indices:
                forecast = market.chart.forecast([releases[i] for i in indices], sizes[indices], explain=explain)
                yield from zip(indices, _describe(forecast, market.ref.name, known[indices].tolist()), strict=True)


def _describe(forecast: Forecast, chart: str, known: list[bool]) -> Iterator[dict[str, Any]]:
    if forecast.low is None or forecast.high is None:
        figures = {"probability": forecast.values.round(4)}
    else:
        # Outwards, or a rank that lies just on the edge of an interval could fall out of it.
        low, high = np.floor((forecast.low * 100).round(6)) / 100, np.ceil((forecast.high * 100).round(6)) / 100
        figures = {"rank": forecast.values.round(2), "low": low, "high": high}
    effects = dict(forecast.effects)
    if forecast.effects and not all(known):
        is_new = ~np.array(known)
        about_artist = [name for name in effects if name in ARTIST_REASONS]
        effects["new artist"] = sum((effects[name] * is_new for name in about_artist), np.zeros(len(known)))
        effects |= {name: effects[name] * ~is_new for name in about_artist}
    names, matrix = list(effects), np.array(list(effects.values())).reshape(len(effects), len(known)).T.round(2)
    largest = np.argsort(-np.abs(matrix), axis=1, kind="stable")[:, :MAX_REASONS].tolist()
    rows = zip(np.column_stack(list(figures.values())).tolist(), known, largest, matrix.tolist(), strict=True)
    for values, is_known, places, row in rows:
        reasons = [{"feature": names[at], "effect": row[at]} for at in places if abs(row[at]) >= MIN_EFFECT]
        yield {**dict(zip(figures, values, strict=True)), "chart": chart, "known_artist": is_known, "reasons": reasons}
