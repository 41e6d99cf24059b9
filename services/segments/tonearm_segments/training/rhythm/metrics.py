"""Beats, downbeats, tempo and key on annotated clips."""

from pathlib import Path

import mir_eval
import numpy as np
import pandas as pd

from tonearm_segments.analysis import key_fields, tempo_fields
from tonearm_segments.features import FeatureExtractor
from tonearm_segments.key.keys import KEYS
from tonearm_segments.model import Model
from tonearm_segments.rhythm.bars import prevailing_meter
from tonearm_segments.rhythm.periodicity import TOLERANCE
from tonearm_segments.training.rhythm.clips import Clip


def clip_metrics(clip: Clip, extractor: FeatureExtractor, rhythm: Model, cache: Path) -> dict[str, float]:
    """A null answer is a miss. A figure is left out where the clip has no annotation for it."""
    with clip.open(cache) as recording:
        piece = extractor.extract(recording, clip.activations(extractor, cache), rhythm)
    activations, end = clip.key_activations(extractor, cache), piece.grid.edges[-1]
    answer = tempo_fields(piece, 0, end) | key_fields(activations, 0, end, rhythm)
    ratio = answer.get("tempo", 0) / clip.tempo
    row = {
        "beats F": mir_eval.beat.f_measure(clip.beats, piece.beats),
        "tempo within 4%": abs(ratio - 1) <= TOLERANCE,
        "tempo half or double": min(abs(2 * ratio - 1), abs(ratio / 2 - 1)) <= TOLERANCE,
        "tempo confidence": answer.get("tempo_confidence", 0),
    }
    if len(clip.downbeats) > 1:
        meter, confidence = prevailing_meter(piece.bars, piece.grid.is_beat) if "tempo" in answer else (0, 0)
        row["downbeats F"] = mir_eval.beat.f_measure(clip.downbeats, piece.downbeats)
        row["beats per bar right"] = meter == np.median(np.diff(np.searchsorted(clip.beats, clip.downbeats)))
        row["beats per bar confidence"] = confidence
    if clip.key:
        row["key score"] = mir_eval.key.weighted_score(clip.key, answer["key"]) if "key" in answer else 0
        row["key right"] = row["key score"] == 1
        row["key confidence"] = answer.get("key_confidence", 0)
        alone = KEYS[activations[:, :2].mean(axis=0).argmax()]
        row["key score, madmom's network alone"] = mir_eval.key.weighted_score(clip.key, alone)
    return row


def rhythm_metrics(clips: list[Clip], extractor: FeatureExtractor, rhythm: Model, cache: Path) -> pd.Series:
    return pd.DataFrame([clip_metrics(clip, extractor, rhythm, cache) for clip in clips], dtype=float).mean()
