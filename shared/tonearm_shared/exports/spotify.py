"""Spotify's audio-analysis object. As there, an unknown key is -1 and any other unknown is 0, with confidence 0."""

import json
from bisect import bisect_left
from collections.abc import Sequence
from importlib.metadata import version
from itertools import pairwise
from statistics import median
from typing import Any

from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.contract.events import SoundEvent, SoundEvents
from tonearm_shared.contract.registry import SERVICES
from tonearm_shared.contract.segments import Section, SegmentsResult
from tonearm_shared.exports.audio_features import NO_KEY, SILENT_DB
from tonearm_shared.keys import Key

TIME_DIGITS = 5
ON_TIME_SECONDS = 0.05
FADED_DB = 10  # below the median of the events' peaks
SUBDIVISIONS = (2, 3)
RATE = SERVICES["segments"].rate

Document = dict[str, Any]


def interval(start: float, end: float) -> dict[str, float]:
    return {"start": round(start, TIME_DIGITS), "duration": round(end - start, TIME_DIGITS)}


def spans(starts: list[float], duration: float) -> list[tuple[float, float]]:
    """Each lasts until the next. The last is as long as the one before it, if the audio is."""
    end = min(duration, 2 * starts[-1] - starts[-2]) if len(starts) > 1 else duration
    return list(pairwise([*starts, end]))


def onset_at(events: Sequence[SoundEvent], time: float) -> float:
    """The confidence of the event that starts at about this time, or 0."""
    index = bisect_left(events, time - ON_TIME_SECONDS, key=lambda event: event.start)
    return events[index].confidence if index < len(events) and events[index].start <= time + ON_TIME_SECONDS else 0.0


def pulses(times: list[tuple[float, float]], events: Sequence[SoundEvent]) -> list[Document]:
    return [interval(start, end) | {"confidence": onset_at(events, start)} for start, end in times]


def tatums(beats: list[tuple[float, float]], events: Sequence[SoundEvent]) -> list[Document]:
    """The beats in halves or in thirds, whichever meets more onsets."""

    def divided(parts: int) -> list[Document]:
        edges = ([start + (end - start) * part / parts for part in range(parts + 1)] for start, end in beats)
        return pulses([pair for each in edges for pair in pairwise(each)], events)

    return max(map(divided, SUBDIVISIONS), key=lambda found: sum(tatum["confidence"] for tatum in found))


def measures(part: SegmentsResult | Section, whole: SegmentsResult) -> Document:
    """Those of the track or of one section. A section with a beat has the track's metre."""
    key, has_metre = Key.parse(part.key) if part.key else None, part.tempo and whole.beats_per_bar
    key_confidence = key and part.key_confidence
    return {
        "loudness": SILENT_DB if part.loudness is None else part.loudness,
        "tempo": part.tempo or 0.0,
        "tempo_confidence": (part.tempo and part.tempo_confidence) or 0.0,
        "time_signature": has_metre or 0,
        "time_signature_confidence": (has_metre and whole.beats_per_bar_confidence) or 0.0,
        "key": key.pitch_class if key else NO_KEY,
        "key_confidence": key_confidence or 0.0,
        "mode": int(key.mode == "major") if key else 0,
        "mode_confidence": key_confidence or 0.0,
    }


def segments_of(events: SoundEvents, duration: float) -> list[Document]:
    ends = [*((event.start, event.loudness_start) for event in events.items[1:]), (duration, events.loudness_end)]
    return [
        interval(event.start, end) | dict(event) | {"loudness_end": loudness}
        for event, (end, loudness) in zip(events.items, ends, strict=False)
    ]


def fades(segments: list[Document], duration: float) -> Document:
    usual = median([segment["loudness_max"] for segment in segments] or [0])
    loud = [segment for segment in segments if segment["loudness_max"] >= usual - FADED_DB]
    end = round(loud[-1]["start"] + loud[-1]["duration"], TIME_DIGITS) if loud else duration
    return {"end_of_fade_in": loud[0]["start"] if loud else 0.0, "start_of_fade_out": end}


def spotify(analysis: Analysis) -> str:
    """Without the answer `events`, `segments` is empty and no beat has a confidence."""
    whole, audio, events = analysis.segments, analysis.audio, analysis.events or SoundEvents()
    assert whole
    segments, beats = segments_of(events, audio.duration), spans(whole.beats, audio.duration)
    document = {
        "meta": {
            "analyzer_version": version("tonearm"),
            "platform": "Tonearm",
            "detailed_status": "OK",
            **dict.fromkeys(("status_code", "timestamp", "analysis_time"), 0),
            "input_process": f"{audio.codec} {audio.sample_rate}->{RATE}",
        },
        "track": {
            "num_samples": round(audio.duration * RATE),
            "duration": audio.duration,
            "analysis_sample_rate": RATE,
            "analysis_channels": 1,
            **fades(segments, audio.duration),
            **measures(whole, whole),
            **dict.fromkeys(("sample_md5", "codestring", "echoprintstring", "synchstring", "rhythmstring"), ""),
            **dict.fromkeys(("offset_seconds", "window_seconds"), 0),
            **dict.fromkeys(("code_version", "echoprint_version", "synch_version", "rhythm_version"), 0),
        },
        "bars": pulses(spans(whole.downbeats, audio.duration), events.items),
        "beats": pulses(beats, events.items),
        "sections": [
            {**interval(part.start, part.end), "confidence": part.confidence, **measures(part, whole)}
            for part in whole.sections
        ],
        "segments": segments,
        "tatums": tatums(beats, events.items),
    }
    return json.dumps(document) + "\n"
