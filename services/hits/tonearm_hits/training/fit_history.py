"""Build artists' records from a chart's past, and learn quarter by quarter what they are worth."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tonearm_hits.artist_history import (
    CAREER_QUARTERS,
    ENTRY_WEEKS,
    FORM_QUARTERS,
    QUARTER_DAYS,
    SETTLING_QUARTERS,
    TREND_QUARTERS,
    WEEK_DAYS,
    ArtistHistory,
    format_keys,
    format_levels,
    joined_names,
)
from tonearm_hits.credits import names_of, runs_of
from tonearm_hits.features import Floats, album_sizes
from tonearm_hits.releases import Release
from tonearm_hits.terms import name_entries, name_keys
from tonearm_hits.training.decayed_sums import DecayedSums

GUEST_WEIGHT = 0.4
BAND_SONGS = 3
HALF_LIFE_QUARTERS = 16
RIDGE = 50
# The share of the ridge regression's prediction that is used. The trees learn the rest, which beats either alone.
LINEAR_SHARE = 0.7


def fit_artist_history(releases: Sequence[Release], ranks: Floats) -> tuple[ArtistHistory, ArtistHistory]:
    """From dated releases: the records summed up at their end, which are what is saved, and the records day by day.

    Nothing in the second lets a release see a peak that was still unknown on its date.
    """
    days, sizes = np.array([release.day for release in releases]), album_sizes(releases)
    quarters = days // QUARTER_DAYS
    formats = DecayedSums.of(format_keys(sizes), quarters, [np.ones(len(ranks)), ranks], [TREND_QUARTERS])
    excess = ranks - format_levels(formats, days, sizes)[1]

    bands = _bands(releases)
    main, guests = (
        name_entries(credits, lambda names: sorted({each for name in names for each in bands.get(name, [name])}))
        for credits in ([r.artists.main for r in releases], [r.artists.guests for r in releases])
    )
    rows, keys = np.concatenate([main.rows, guests.rows]), np.concatenate([main.keys, guests.keys])
    songs = np.where(np.arange(len(rows)) < len(main.rows), 1, GUEST_WEIGHT)
    # The tracks of one album rise and fall together, so each counts for less than a single.
    effective_songs = songs / np.sqrt(sizes[rows])
    amounts = [effective_songs * each[rows] for each in (np.ones(len(ranks)), excess, ranks == ranks.min(), 1 / ranks)]
    entries = DecayedSums.of(keys, days[rows] // WEEK_DAYS, [songs], [*ENTRY_WEEKS, np.inf])
    peaks = DecayedSums.of(keys, quarters[rows], amounts, FORM_QUARTERS + CAREER_QUARTERS)

    acts = np.unique(name_keys(map(",".join, _acts(releases))))
    last_week = days.max() // WEEK_DAYS
    next_day = last_week * WEEK_DAYS + QUARTER_DAYS
    unweighted = ArtistHistory(
        formats, entries, peaks, np.empty(0), np.empty(0), quarters.min(), -np.inf, next_day, acts
    )
    matrix = np.column_stack(list(unweighted.record(releases, days, sizes).values()))
    weights, means = _running_ridge(matrix, excess, quarters - quarters.min())
    dated = replace(unweighted, weights=LINEAR_SHARE * weights, means=means)

    next_quarter = next_day // QUARTER_DAYS
    unsettled = next_quarter - SETTLING_QUARTERS
    latest = [int(next_quarter - quarters.min())]
    totals = formats.totals(unsettled), entries.totals(last_week + 1), peaks.totals(unsettled)
    return ArtistHistory(*totals, dated.weights[latest], means[latest], next_quarter, days.max(), next_day, acts), dated


def _acts(releases: Sequence[Release]) -> set[tuple[str, ...]]:
    credits = [release.artists for release in releases]
    return {credit.everyone for credit in credits} | {names_of(run) for credit in credits for run in runs_of(credit)}


def _bands(releases: Sequence[Release]) -> dict[str, list[str]]:
    """For names that only appear together, those that their record is kept under instead.

    `Dan + Shay` then says nothing about a new `Dan`, and `Tyler, The Creator` is found without its comma.
    """
    songs, members = defaultdict(list), defaultdict(list)
    for row, release in enumerate(releases):
        for name in release.artists.everyone:
            songs[name].append(row)
    for name, rows in sorted(songs.items()):
        if len(rows) >= BAND_SONGS:
            members[tuple(rows), tuple(name in releases[row].artists.main for row in rows)].append(name)
    bands = [names for names in members.values() if len(names) > 1]
    return {name: [*joined_names(names), *joined_names(names, "the")] for names in bands for name in names}


def _running_ridge(matrix: Floats, targets: Floats, quarters: Floats) -> tuple[Floats, Floats]:
    """For each quarter up to the one after the last: weights and column means from the settled rows, which fade."""
    table = np.column_stack([np.ones(len(targets)), matrix, targets])
    moments = np.zeros((table.shape[1], table.shape[1]))
    weights, means = np.zeros((2, int(quarters.max()) + 2, matrix.shape[1]))
    for quarter in range(SETTLING_QUARTERS + 1, len(weights)):
        settled = table[quarters == quarter - SETTLING_QUARTERS - 1]
        moments = moments * 0.5 ** (1 / HALF_LIFE_QUARTERS) + settled.T @ settled
        mean = moments[0] / moments[0, 0]
        scatter = (moments - np.outer(moments[0], mean))[1:-1]
        weights[quarter] = np.linalg.solve(scatter[:, 1:-1] + RIDGE * np.eye(len(scatter)), scatter[:, -1])
        means[quarter] = mean[1:-1]
    return weights, means
