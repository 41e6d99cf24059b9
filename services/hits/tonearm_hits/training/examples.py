"""Examples for the trees: features of releases that the statistics behind them have not seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tonearm_hits.chart import History, all_features
from tonearm_hits.effects import UNTALLIED_SONGS, Effects
from tonearm_hits.features import START, Features, Floats, album_sizes
from tonearm_hits.intervals import Codes, Timing
from tonearm_hits.releases import Release
from tonearm_hits.terms import TERMS, term_entries
from tonearm_hits.training.dataset import Dataset
from tonearm_hits.training.mixed_model import solve, variance_ratios
from tonearm_hits.training.splits import Split, album_folds, forward_windows, period_of, random_folds

THINNED_SHARE = 0.3  # of the held-out releases, which are seen again with fields left out
DETAILS = ("composers", "album", "genre", "duration")


@dataclass(frozen=True)
class Examples:
    rows: NDArray[np.intp]
    """The place of each example's release in the dataset."""
    features: Features
    timing: Codes
    drift: Floats
    """How far the whole chart moved between the statistics and the example, which nothing could foresee."""

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        features = {name: np.concatenate([part.features[name] for part in parts]) for name in parts[0].features}
        rows, timing, drift = (
            np.concatenate(each) for each in zip(*((p.rows, p.timing, p.drift) for p in parts), strict=True)
        )
        return cls(rows, features, timing, drift)


def plain_examples(data: Dataset, history: History) -> Examples:
    """One example a release, for a history that never reads a release's own result."""
    features = all_features(history, data.releases, album_sizes(data.releases), data.number_columns)
    return Examples(np.arange(len(data)), features, _timing(data.days, data.days), np.zeros(len(data)))


def effect_examples(data: Dataset, rng: np.random.Generator) -> tuple[Effects, Examples]:
    """The effects of all rows, and examples of each way in which a request can be new to them.

    A request may add to a known album, bring a new album, lie in the future, or leave fields out.
    The effects are fitted again for every fold of each kind, so the trees learn how far to trust them.
    """
    splits = [*random_folds(data, rng), *album_folds(data, rng), *forward_windows(data)]
    everything = Split(np.arange(len(data)), np.arange(0))
    fitted = _fit_effects(data, [everything, *splits], rng)
    final, parts = next(fitted), []
    for split, effects in zip(splits, fitted, strict=True):
        whole = [data.releases[row] for row in split.test]
        sizes = album_sizes(whole)
        chosen = np.flatnonzero(rng.random(len(whole)) < THINNED_SHARE)
        thinned = [_thinned(whole[index], rng) for index in chosen]
        thinned_sizes = np.where([release.album_key is None for release in thinned], 1, sizes[chosen])
        features = all_features(effects, whole + thinned, np.concatenate([sizes, thinned_sizes]), data.number_columns)
        timing = _timing(data.days[split.train], np.array([release.day for release in whole + thinned]))
        rows = np.concatenate([split.test, split.test[chosen]])
        drift = np.mean(data.targets[rows] - features[START]) if split.is_forward else 0.0
        parts.append(Examples(rows, features, timing, np.full(len(rows), drift)))
    return final, Examples.joined(parts)


def _timing(trained_days: Floats, days: Floats) -> Codes:
    period = period_of(trained_days)
    return np.minimum(period.timing(days), Timing.OUTSIDE) if period else np.full(len(days), Timing.UNDATED)


def _thinned(release: Release, rng: np.random.Generator) -> Release:
    """A release as a schedule or a file's tags give it: no time of day, and often little but title and artist."""
    blank, kept_share = Release(), rng.choice([0, 0.6])
    dropped = {name: getattr(blank, name) for name in DETAILS if rng.random() >= kept_share}
    if "album" in dropped:
        dropped["album_flags"] = blank.album_flags
    return replace(release, day=release.day // 1 if rng.random() < 0.5 else np.nan, **dropped)


def _fit_effects(data: Dataset, splits: Sequence[Split], rng: np.random.Generator) -> Iterator[Effects]:
    """The effects of each split's training rows."""
    keys, blocks = {}, []
    for term, entries in zip(TERMS, term_entries(data.releases, TERMS), strict=True):
        keys[term.name], columns = np.unique(entries.keys, return_inverse=True)
        shape = len(data), len(keys[term.name])
        blocks.append(sparse.csr_array((entries.shares, (entries.rows, columns)), shape))
    design = sparse.hstack(blocks, format="csr")
    widths = [block.shape[1] for block in blocks]
    ratios = variance_ratios(design, np.repeat(np.arange(len(TERMS)), widths), data.targets - data.targets.mean(), rng)

    masks = np.zeros((len(data), len(splits)))
    for column, split in enumerate(splits):
        masks[split.train, column] = 1
    means = data.targets @ masks / masks.sum(axis=0)
    centred = (data.targets[:, None] - means) * masks
    solutions = solve(design, ratios, centred, masks)
    for mean, solution, mask, targets in zip(means, solutions.T, masks.T, centred.T, strict=True):
        totals = design.T @ np.column_stack([solution, mask, targets, targets**2])
        totals[:, 0] *= ratios
        totals = totals.astype(np.float32)
        totals[totals[:, 1] <= UNTALLIED_SONGS, 2:] = 0
        by_term = zip(TERMS, np.split(totals, np.cumsum(widths)[:-1]), strict=True)
        yield Effects(float(mean), keys, {t.name: values if t.tallied else values[:, :2] for t, values in by_term})
