"""Beats, downbeats, grid, tempo and key on annotated clips."""

from pathlib import Path
from typing import Any

import mir_eval
import numpy as np
import pandas as pd
from scipy.optimize import minimize

from tonearm_segments.analysis import Fields, calibrated
from tonearm_segments.rhythm.periodicity import TOLERANCE
from tonearm_segments.training.rhythm.clips import CLIPS, Clip, in_splits, read_annotated
from tonearm_segments.training.rhythm.extraction import Extraction
from tonearm_shared.contract.segments import GridEntry
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.metrics import print_table

ON_THE_BEAT_SECONDS = 0.035
CONFIDENT = ("tempo", "beats_per_bar", "key")
SCALING_PULL = 1.0  # a penalty, in nats, on changing a confidence, since few clips are held out


def is_one_exact_grid(grid: list[GridEntry], clip: Clip) -> bool:
    """Whether a single entry, at the annotated tempo or half or double it, stays on the beat from first to last."""
    if len(grid) != 1 or not clip.tempo or min(abs(grid[0].bpm * k / clip.tempo - 1) for k in (0.5, 1, 2)) > 0.01:
        return False
    step = 60 / grid[0].bpm / (2 if grid[0].bpm < 0.75 * clip.tempo else 1)
    return bool(np.abs((clip.beats - grid[0].start + step / 2) % step - step / 2).max() <= ON_THE_BEAT_SECONDS)


def clip_metrics(clip: Clip, answer: Fields) -> dict[str, Any]:
    """A null answer is a miss. A figure is left out where the clip has no annotation for it."""

    def f_measure(truth: Floats, found: list[float]) -> float:
        first, last = (0, np.inf) if clip.collection == CLIPS else (clip.beats[0] - 0.1, clip.beats[-1] + 0.1)
        return float(mir_eval.beat.f_measure(truth, np.array([time for time in found if first <= time <= last])))

    ratio = answer.get("tempo", 0) / clip.tempo
    row = {
        "beats F": f_measure(clip.beats, answer.get("beats", [])),
        "tempo": abs(ratio - 1) <= TOLERANCE,
        "tempo half or double": min(abs(2 * ratio - 1), abs(ratio / 2 - 1)) <= TOLERANCE,
    }
    if clip.steady:
        row["one grid"] = is_one_exact_grid(answer.get("grid", []), clip)
    if len(clip.downbeats) > 1:
        row["downbeats F"] = f_measure(clip.downbeats, answer.get("downbeats", []))
        row["beats_per_bar"] = answer.get("beats_per_bar") == np.median(
            np.diff(np.searchsorted(clip.beats, clip.downbeats))
        )
    if clip.key:
        row["key score"] = mir_eval.key.weighted_score(clip.key, answer["key"]) if "key" in answer else 0
        row["key"] = row["key score"] == 1
    return row | {f"{name} confidence": answer.get(f"{name}_confidence", 0) for name in CONFIDENT if name in row}


def score(clips: list[Clip], answers: list[Fields]) -> pd.DataFrame:
    """A row for each clip, indexed by its kind."""
    kinds = ["clips" if c.collection == CLIPS else "machine-timed songs" if c.steady else "other songs" for c in clips]
    return pd.DataFrame([clip_metrics(*pair) for pair in zip(clips, answers, strict=True)], kinds, dtype=float)


def summary(scores: pd.DataFrame) -> dict[str, dict[str, float]]:
    """By figure, then by kind of clip."""
    kinds, sure = scores.groupby(level=0), scores[scores["tempo confidence"].between(0.8, 0.97)].groupby(level=0)
    table = kinds.mean().assign(**{"tempo, when 0.8 to 0.97 sure": sure.tempo.mean()})
    return {"count": kinds.size().to_dict()} | {name: table[name].dropna().to_dict() for name in table}


def fit_scaling(scores: pd.DataFrame, name: str) -> list[float]:
    """The slope and intercept with which the confidences in one answer best predict whether it is right."""
    known = scores.reindex(columns=[name, f"{name} confidence"]).dropna()
    known = known[known[f"{name} confidence"] > 0]
    is_song = known.index != "clips"
    # The few whole songs count as much as all the clips.
    weights = len(known) / 2 / np.where(is_song, is_song.sum(), (~is_song).sum())

    def loss(scaling: Floats) -> float:
        likelihoods = [1 - abs(right - calibrated(raw, list(scaling))) for right, raw in known.to_numpy()]
        return float(SCALING_PULL * np.square(scaling - (1, 0)).sum() - weights @ np.log(np.add(likelihoods, 1e-9)))

    return [round(float(value), 3) for value in minimize(loss, [1, 0], bounds=[(0.2, 3), (-3, 3)]).x]


def evaluate_rhythm(clips: Path, corpus: Path | None, splits: tuple[str, ...], extraction: Extraction) -> None:
    chosen = in_splits(read_annotated(clips, corpus), *splits)
    print_table("rhythm and key", summary(score(chosen, list(map(extraction.answer, chosen)))))
