"""Scoring the matcher on queries with known answers."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tonearm_identify.matching.candidates import Finder
from tonearm_identify.matching.clips import identify_clip
from tonearm_identify.matching.spectrum import RATE
from tonearm_identify.matching.verifier import Verifier
from tonearm_identify.training.benchmark import Query
from tonearm_shared.audio.recording import Recording

OFFSET_SECONDS = 0.1


class Outcome(NamedTuple):
    """Of one query, where a partial match counts as none. A measure that does not apply to it is NaN."""

    right: bool
    wrong_song: bool
    offset: float  # 1 if the right song was placed to within OFFSET_SECONDS
    cpu_ms: float


def run_query(finder: Finder, verifier: Verifier, query: Query) -> Outcome:
    with Recording.from_samples(query.samples, RATE) as recording:
        began = time.process_time()
        best = next((each for each in identify_clip(finder, verifier, recording) if not each.partial), None)
        cpu_ms = 1000 * (time.process_time() - began)
    is_right = (best.song_id if best else None) == query.song_id
    is_placed = np.nan
    if best and is_right and query.offset is not None:
        is_placed = abs(best.offset - query.offset) <= OFFSET_SECONDS
    return Outcome(is_right, best is not None and not is_right, is_placed, cpu_ms)


def by_condition(queries: Sequence[Query], **measures: Sequence[float]) -> dict[str, dict[str, float]]:
    """The mean of each measure, for each condition and for all."""
    conditions = np.array([query.condition for query in queries])
    groups = {str(name): conditions == name for name in dict.fromkeys(conditions)} | {"all": conditions == conditions}

    def mean(values: Sequence[float], rows: np.ndarray) -> float:
        known = np.array(values, float)[rows & ~np.isnan(values)]
        return float(known.mean()) if len(known) else np.nan

    return {name: {key: mean(values, rows) for key, values in measures.items()} for name, rows in groups.items()}


def score(finder: Finder, verifier: Verifier, queries: Sequence[Query]) -> dict[str, Sequence[float]]:
    """Each field of `Outcome`, for each query."""
    outcomes = [run_query(finder, verifier, query) for query in queries]
    return dict(zip(Outcome._fields, zip(*outcomes, strict=True), strict=True))
