"""80% intervals by conformal prediction, with a width for each situation that a release can be in."""

from enum import IntEnum
from math import ceil
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from tonearm_hits.features import Familiarity, Floats

COVERAGE = 0.8
MIN_RESIDUALS = 60
# Errors shrink towards either end of the scale, so predictions are grouped by distance from their median.
DISTANCE_QUANTILES = (0.4, 0.7, 0.9)
TARGET_QUANTILES = 101

Codes = NDArray[np.intp]


class Timing(IntEnum):
    """Where a release's date lies in relation to a chart's training data."""

    TIMED = 0
    DATED = 1
    UNDATED = 2
    OUTSIDE = 3
    FAR_OUTSIDE = 4


class Period(BaseModel):
    """The days that a chart was trained on, and how far beyond them its errors were measured."""

    first: float
    last: float
    reach: float

    def timing(self, days: Floats) -> Codes:
        beyond = np.maximum(np.floor(self.first) - days, days - self.last)
        cases = [np.isnan(days), beyond > self.reach, beyond > 0, days % 1 > 0]
        return np.select(cases, [Timing.UNDATED, Timing.FAR_OUTSIDE, Timing.OUTSIDE, Timing.TIMED], Timing.DATED)


class Intervals(BaseModel):
    half_widths: list[list[list[float]]]
    """By timing, familiarity and the prediction's distance from the median."""
    median: float
    distance_edges: list[float]
    target_quantiles: list[float]

    @classmethod
    def calibrate(cls, predicted: Floats, targets: Floats, timing: Codes, familiarity: Codes) -> Self:
        """From predictions for rows that neither the statistics nor the trees behind them had seen."""
        errors = np.abs(predicted - targets)
        median = float(np.median(predicted))
        edges = np.quantile(np.abs(predicted - median), DISTANCE_QUANTILES)
        distance = np.digitize(np.abs(predicted - median), edges)
        widths = np.empty((len(Timing), len(Familiarity), len(edges) + 1))

        def width(when: int, who: int, as_far: NDArray[np.bool_]) -> float:
            same_time, alike = timing == when, familiarity == who
            for group in (same_time & alike & as_far, same_time & alike, alike & as_far, alike):
                if group.sum() >= MIN_RESIDUALS:
                    return conformal_quantile(errors[group])
            return conformal_quantile(np.abs(targets - median) if who == Familiarity.NOTHING else errors)

        for when, who, how_far in np.ndindex(widths.shape):
            groups = [distance == how_far]
            # For a new artist or an unseen period, an extreme prediction earns little extra trust.
            if who == Familiarity.NOTHING:
                groups.append(distance >= 0)
            elif when == Timing.OUTSIDE:
                groups.append(distance > 0)
            widths[when, who, how_far] = max(width(when, who, group) for group in groups)
        # Knowing less never narrows an interval, whatever a small group's luck.
        widths[Timing.OUTSIDE] = widths[[Timing.TIMED, Timing.DATED, Timing.OUTSIDE]].max(axis=0)
        widths[:, Familiarity.NOTHING] = widths[:, Familiarity.ARTIST :].max(axis=1)
        quantiles = np.quantile(targets, np.linspace(0, 1, TARGET_QUANTILES), method="nearest")
        return cls(
            half_widths=widths.round(4).tolist(),
            median=median,
            distance_edges=edges.tolist(),
            target_quantiles=quantiles.tolist(),
        )

    def around(self, predicted: Floats, timing: Codes, familiarity: Codes) -> tuple[Floats, Floats]:
        distance = np.digitize(np.abs(predicted - self.median), self.distance_edges)
        widths = np.array(self.half_widths)[timing, familiarity, distance]
        # Nothing was measured that far out, so the interval must cover even if the prediction means nothing.
        far = timing == Timing.FAR_OUTSIDE
        # The nearest quantiles are always neighbours, so each run of as many as it must cover is tried.
        quantiles, points = np.array(self.target_quantiles), predicted[far, None]
        count = ceil(COVERAGE * (len(quantiles) - 1))
        widths[far] = np.maximum(points - quantiles[:-count], quantiles[count:] - points).min(axis=1)
        best, worst = self.target_quantiles[0], self.target_quantiles[-1]
        return np.maximum(predicted - widths, best), np.minimum(predicted + widths, worst)


def conformal_quantile(errors: Floats) -> float:
    """The error that one more exchangeable row stays within with probability `COVERAGE`."""
    return float(np.sort(errors)[min(ceil((len(errors) + 1) * COVERAGE), len(errors)) - 1])
