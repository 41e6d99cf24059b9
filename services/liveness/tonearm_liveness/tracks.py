"""A table of Spotify's audio features, as Spotify and Exportify name them."""

from collections.abc import Mapping, Sequence

import numpy as np

from tonearm_liveness.features import Array
from tonearm_shared.tables import Column

DAY_MS = 86_400_000
SHARES = ("liveness", "danceability", "energy", "speechiness", "acousticness", "instrumentalness", "valence")
FEATURE_COLUMNS = (
    *(Column(name, "number", minimum=0, maximum=1) for name in SHARES),
    Column("loudness", "number", minimum=-100, maximum=20, unit="dB"),
    Column("tempo", "number", minimum=0, maximum=500, unit="BPM", aliases=("bpm",)),
    Column("duration_ms", "number", minimum=0, maximum=DAY_MS, unit="ms", aliases=("track duration (ms)",)),
    Column("key", "integer", minimum=-1, maximum=11, description="Pitch class: 0 is C, and -1 is unknown."),
    Column("mode", "integer", minimum=0, maximum=1, description="1 is major."),
)
FEATURES = tuple(column.name for column in FEATURE_COLUMNS)
LIVENESS, KEY = FEATURES.index("liveness"), FEATURES.index("key")
COLUMNS = (
    Column("id", "id", aliases=("track id", "spotify id", "track uri", "spotify uri", "uri")),
    Column("name", aliases=("track name", "title", "track", "song name", "song"), description="The title."),
    Column("album", aliases=("album name", "track album name")),
    *FEATURE_COLUMNS,
)


def feature_matrix(columns: Mapping[str, Sequence[float | None]]) -> Array:
    """(tracks, features), with NaN for what is missing."""
    matrix = np.array([columns[name] for name in FEATURES], np.float32).T.copy()
    matrix[matrix[:, KEY] < 0, KEY] = np.nan
    return matrix
