"""The shape of Spotify's audio-analysis object, with only the fields that Tonearm measures."""

import json
from itertools import pairwise
from typing import Any

from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.contract.segments import Section, SegmentsResult
from tonearm_shared.keys import Key

NO_KEY = -1  # Spotify's own value
TIME_DIGITS = 5
RENAMED = {
    "loudness": "loudness",
    "tempo": "tempo",
    "tempo_confidence": "tempo_confidence",
    "beats_per_bar": "time_signature",
    "beats_per_bar_confidence": "time_signature_confidence",
    "key_confidence": "key_confidence",
}


def interval(start: float, end: float) -> dict[str, float]:
    return {"start": start, "duration": round(end - start, TIME_DIGITS)}


def intervals(starts: list[float], duration: float) -> list[dict[str, float]]:
    """Each lasts until the next. The last is as long as the one before it, if the audio is."""
    end = min(duration, 2 * starts[-1] - starts[-2]) if len(starts) > 1 else duration
    return [interval(*pair) for pair in pairwise([*starts, end])]


def measures(part: SegmentsResult | Section) -> dict[str, Any]:
    """Those of the track or of one section."""
    known = {theirs: value for ours, theirs in RENAMED.items() if (value := getattr(part, ours, None)) is not None}
    if not part.key:
        return known | {"key": NO_KEY}
    key = Key.parse(part.key)
    return known | {"key": key.pitch_class, "mode": int(key.mode == "major")}


def spotify(analysis: Analysis) -> str:
    segments, duration = analysis.segments, analysis.audio.duration
    assert segments
    document = {
        "track": {"duration": duration, **measures(segments)},
        "bars": intervals(segments.downbeats, duration),
        "beats": intervals(segments.beats, duration),
        "sections": [
            {**interval(part.start, part.end), "confidence": part.confidence, **measures(part)}
            for part in segments.sections
        ],
    }
    return json.dumps(document) + "\n"
