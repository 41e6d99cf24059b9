"""One chart's model: statistics about names, trees on top of them, and intervals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel

from tonearm_hits.artist_history import ArtistHistory
from tonearm_hits.effects import Effects
from tonearm_hits.features import (
    EFFECT,
    FAMILIARITY,
    START,
    Familiarity,
    Features,
    Floats,
    own_features,
    reason_of,
)
from tonearm_hits.intervals import Intervals, Period, Timing
from tonearm_hits.releases import Release
from tonearm_hits.trees import Trees

FORMAT = 1
History = Effects | ArtistHistory | None
HISTORIES: dict[str, type[Effects] | type[ArtistHistory]] = {"effects": Effects, "careers": ArtistHistory}


class Layout(BaseModel):
    """All of a chart but its arrays and trees."""

    history: Literal["effects", "careers"] | None
    features: list[str]
    number_columns: list[str]
    fills: dict[str, float]
    """Medians of the features that training never saw missing, which LightGBM would read as zero."""
    centres: dict[str, float]
    """Each effect's mean, so that a reason compares a release with a typical one."""
    period: Period | None
    intervals: Intervals | None
    """None for a chart of hit flags, which gives probabilities."""


@dataclass(frozen=True)
class Forecast:
    """One value a release. `effects` are in ranks, or in log-odds for a probability."""

    values: Floats
    low: Floats | None
    high: Floats | None
    effects: dict[str, Floats]


def all_features(
    history: History, releases: Sequence[Release], sizes: Floats, number_columns: Sequence[str]
) -> Features:
    """The one feature function of training and serving."""
    own = own_features(releases, sizes, number_columns)
    if history is None:
        return own | {FAMILIARITY: np.full(len(releases), float(Familiarity.NOTHING))}
    return own | (
        history.features(releases, sizes) if isinstance(history, ArtistHistory) else history.features(releases)
    )


@dataclass(frozen=True)
class Chart:
    layout: Layout
    history: History
    trees: Trees

    def forecast(self, releases: Sequence[Release], sizes: Floats, *, explain: bool = False) -> Forecast:
        """`sizes` is `album_sizes` of the whole request, of which `releases` may be a part."""
        layout = self.layout
        days = np.array([release.day for release in releases])
        timing = layout.period.timing(days) if layout.period else np.full(len(days), Timing.UNDATED)
        if isinstance(self.history, Effects):
            # What a month's rhythm did to ranks years ago says nothing about such a date.
            is_far = timing == Timing.FAR_OUTSIDE
            releases = [replace(r, day=np.nan) if far else r for r, far in zip(releases, is_far, strict=True)]
        elif isinstance(self.history, ArtistHistory):
            # An undated release is read as the artist's next one.
            timing = np.where(timing == Timing.UNDATED, Timing.OUTSIDE, timing)
            # So is a past one, about which that may say nothing.
            timing = np.where(days <= self.history.summed_until, Timing.FAR_OUTSIDE, timing)
        features = all_features(self.history, releases, sizes, layout.number_columns)
        matrix = np.array([features[name] for name in layout.features])
        for name, values in zip(layout.features, matrix, strict=True):
            values[np.isnan(values)] = layout.fills.get(name, np.nan)
        matrix = matrix.T

        if explain:
            contributions = self.trees.contributions(matrix)
            scores, effects = contributions.sum(axis=0), self._effects(features, contributions)
        else:
            scores, effects = self.trees.scores(matrix), {}
        if not layout.intervals:
            return Forecast(0.5 + 0.5 * np.tanh(scores / 2), None, None, effects)
        best, *_, worst = layout.intervals.target_quantiles
        ranks = np.clip(scores + features.get(START, 0), best, worst)
        return Forecast(ranks, *layout.intervals.around(ranks, timing, features[FAMILIARITY].astype(int)), effects)

    def _effects(self, features: Features, contributions: Floats) -> dict[str, Floats]:
        """LightGBM's contributions by reason, plus the mixed model's effects if the trees start from those."""
        by_feature = dict(zip(self.layout.features, contributions, strict=False))
        through_start = by_feature.pop(START, 0)
        mixed = {name: features[name] - self.layout.centres[name] for name in features if EFFECT in name}
        size = sum(np.abs(effect) for effect in mixed.values()) + 1e-12
        for name, effect in mixed.items():
            # What the trees make of the mixed model's total goes to the effects that make it up.
            share = through_start * (np.abs(effect) + 1e-12 / len(mixed)) / size
            by_feature[name] = by_feature.get(name, 0) + share + (effect if self.layout.intervals else 0)
        effects: dict[str, Floats] = {}
        for name, values in by_feature.items():
            effects[reason_of(name)] = effects.get(reason_of(name), 0) + values
        return effects

    def save(self, folder: Path) -> None:
        (folder / "chart.json").write_text(self.layout.model_dump_json(indent=1) + "\n", encoding="utf-8")
        (folder / "trees.txt").write_text(self.trees.text, encoding="utf-8")
        if self.history:
            np.savez_compressed(folder / "history.npz", **self.history.arrays())

    @classmethod
    def load(cls, folder: Path) -> Self:
        layout = Layout.model_validate_json((folder / "chart.json").read_bytes())
        history = None
        if layout.history:
            with np.load(folder / "history.npz") as arrays:
                history = HISTORIES[layout.history].from_arrays(arrays)
        return cls(layout, history, Trees((folder / "trees.txt").read_text(encoding="utf-8")))
