"""A forecast as the fields of `RankedTrack`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tonearm_hits.chart import Forecast
from tonearm_hits.features import Floats
from tonearm_hits.matching import Match
from tonearm_shared.dsp.arrays import Flags

MAX_REASONS = 4
MIN_EFFECT = 0.05
DECIMALS = 2
ARTIST_REASONS = ("artist history", "artist's form", "recent releases")


def describe(forecast: Forecast, chart: str, matches: Sequence[Match]) -> dict[str, list[Any]]:
    """Each field's value for each release."""
    known = np.array([match.songs > 0 for match in matches])
    if forecast.low is None or forecast.high is None:
        fields = {"probability": forecast.values.round(4).tolist()}
    else:
        # Outwards, or a rank that lies just on the edge of an interval could fall out of it.
        low, high = np.floor((forecast.low * 100).round(6)) / 100, np.ceil((forecast.high * 100).round(6)) / 100
        fields = {"rank": forecast.values.round(DECIMALS).tolist(), "low": low.tolist(), "high": high.tolist()}
    if forecast.effects:
        fields["reasons"] = _largest(_with_new_artist(forecast.effects, known))
    artists = [match.artists for match in matches]
    return fields | {"chart": [chart] * len(known), "known_artist": known.tolist(), "matched_artists": artists}


def _with_new_artist(effects: Mapping[str, Floats], known: Flags) -> dict[str, Floats]:
    """What a chart makes of having no history for an artist is one reason."""
    about_artist = {name: values for name, values in effects.items() if name in ARTIST_REASONS}
    new = sum(about_artist.values(), np.zeros(len(known))) * ~known
    return {**effects, **{name: values * known for name, values in about_artist.items()}, "new artist": new}


def _largest(effects: Mapping[str, Floats]) -> list[list[dict[str, Any]]]:
    names, matrix = list(effects), np.column_stack(list(effects.values())).round(DECIMALS)
    places = np.argsort(-np.abs(matrix), axis=1, kind="stable")[:, :MAX_REASONS]
    largest = np.take_along_axis(matrix, places, axis=1)
    is_given = np.abs(largest) >= MIN_EFFECT
    pairs = zip(places[is_given].tolist(), largest[is_given].tolist(), strict=True)
    reasons = [{"feature": names[at], "effect": effect} for at, effect in pairs]
    ends = is_given.sum(axis=1).cumsum().tolist()
    return [reasons[start:end] for start, end in zip([0, *ends], ends, strict=False)]
