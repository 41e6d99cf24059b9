"""The table that `/v1/liveness/outliers` reads."""

from collections.abc import Mapping, Sequence

import numpy as np

from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.tables import Column
from tonearm_shared.tables.spotify import ALBUM, ANALYSIS_MARK, FEATURE_COLUMNS, FEATURES, ID, NAME, SECONDS

__all__ = ["COLUMNS", "FEATURES", "LIVENESS", "feature_matrix"]

LIVENESS, KEY = FEATURES.index("liveness"), FEATURES.index("key")
# What `tonearm analyze` heard in the sound. It writes no `liveness`.
ANALYSIS_COLUMNS = (
    Column(ANALYSIS_MARK, only_with=ANALYSIS_MARK, max_length=10_000),
    Column("live", "integer", minimum=0, maximum=1, only_with="live_outlier"),
    Column("live_probability", "number", minimum=0, maximum=1, only_with="live_outlier"),
    SECONDS,
)
COLUMNS = (ID, NAME, ALBUM, *FEATURE_COLUMNS, *ANALYSIS_COLUMNS)


def feature_matrix(columns: Mapping[str, Sequence[float | None]]) -> Floats:
    """(tracks, features), with NaN for what is missing."""
    matrix = np.array([columns[name] for name in FEATURES], np.float32).T.copy()
    matrix[matrix[:, KEY] < 0, KEY] = np.nan
    return matrix
