"""JAMS, the JSON annotated music specification, written without the `jams` package and its pandas."""

import json
from collections.abc import Callable, Iterator, Sequence
from importlib.metadata import version
from itertools import pairwise
from typing import Any

from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.contract.common import ModelRef
from tonearm_shared.contract.genre import FEATURES, FeaturesResult, GenreResult
from tonearm_shared.contract.liveness import LivenessResult
from tonearm_shared.contract.segments import SegmentsResult, bar_positions
from tonearm_shared.keys import Key

JAMS_VERSION = "0.3.5"
TIME_DIGITS = 6

Observation = tuple[float, float, Any, float | None]  # start, end, value, confidence
Layer = tuple[str, str, list[Observation]]  # what it holds, its namespace, its data


def section_layers(answer: SegmentsResult, duration: float) -> Iterator[Layer]:
    yield "sections", "segment_open", [(s.start, s.end, s.label, s.confidence) for s in answer.sections]
    named = [s for s in answer.sections if s.function]
    yield "functions", "segment_open", [(s.start, s.end, s.function, s.function_confidence) for s in named]


def rhythm_layers(answer: SegmentsResult, duration: float) -> Iterator[Layer]:
    positions: Sequence[int | None] = [None] * len(answer.beats)
    if answer.downbeats and answer.beats_per_bar:
        positions = bar_positions(answer.beats, answer.downbeats, answer.beats_per_bar)
    yield "beats", "beat", [(time, time, at, None) for time, at in zip(answer.beats, positions, strict=True)]
    if answer.tempo:
        yield "tempo", "tempo", [(0, duration, answer.tempo, answer.tempo_confidence)]
    edges = pairwise([*(entry.start for entry in answer.grid), duration])
    yield (
        "grid",
        "blob",
        [(*span, entry.model_dump(exclude={"start"}), None) for span, entry in zip(edges, answer.grid, strict=True)],
    )
    if answer.key:
        key = Key.parse(answer.key)
        yield "key", "key_mode", [(0, duration, f"{key.tonic}:{key.mode}", answer.key_confidence)]
    if answer.loudness is not None:
        yield "loudness", "blob", [(0, duration, answer.loudness, None)]


def genre_layers(answer: GenreResult, duration: float) -> Iterator[Layer]:
    if genre := answer.genre:
        yield "genre", "tag_open", [(0, duration, genre, answer.probabilities[genre])]
    if subgenre := answer.subgenre:
        yield "subgenre", "tag_open", [(0, duration, subgenre, answer.subgenres[subgenre])]
    yield "genre probabilities", "tag_open", [(0, duration, *pair) for pair in (answer.probabilities or {}).items()]
    yield "tags", "tag_open", [(0, duration, tag, chance) for tag, chance in answer.tags.items()]
    named = [part for part in answer.timeline if part.genre]
    yield "genre timeline", "tag_open", [(p.start, p.end, p.genre, p.probability) for p in named]


def feature_layers(answer: FeaturesResult, duration: float) -> Iterator[Layer]:
    values = {name: value for name in FEATURES if (value := getattr(answer, name)) is not None}
    yield "features", "tag_open", [(0, duration, *pair) for pair in values.items()]
    yield "moods", "tag_open", [(0, duration, *pair) for pair in answer.moods.items()]


def liveness_layers(answer: LivenessResult, duration: float) -> Iterator[Layer]:
    if answer.live is not None and answer.probability is not None:
        verdict = ("live", answer.probability) if answer.live else ("studio", 1 - answer.probability)
        yield "liveness", "tag_open", [(0, duration, *verdict)]
    yield "crowd", "tag_open", [(part.start, part.end, "crowd", None) for part in answer.crowd]


def annotation(layer: Layer, model: ModelRef, duration: float) -> dict[str, Any]:
    name, namespace, observations = layer
    return {
        "namespace": namespace,
        "time": 0,
        "duration": duration,
        "annotation_metadata": {
            "annotator": model.model_dump(),
            "annotation_tools": f"Tonearm {version('tonearm')}",
            "data_source": "automatic estimate",
        },
        "sandbox": {"name": name},
        "data": [
            {"time": start, "duration": round(end - start, TIME_DIGITS), "value": value, "confidence": confidence}
            for start, end, value, confidence in observations
        ],
    }


def jams(analysis: Analysis) -> str:
    audio = analysis.audio
    sources: list[tuple[Any, str, Callable[[Any, float], Iterator[Layer]]]] = [
        (analysis.segments, "model", section_layers),
        (analysis.segments, "rhythm_model", rhythm_layers),
        (analysis.genre, "model", genre_layers),
        (analysis.features, "model", feature_layers),
        (analysis.liveness, "model", liveness_layers),
    ]
    document = {
        "file_metadata": {
            "title": audio.tags.title or "",
            "artist": audio.tags.artist or "",
            "release": audio.tags.album or "",
            "duration": audio.duration,
            "identifiers": {"sha256": audio.sha256},
            "jams_version": JAMS_VERSION,
        },
        "annotations": [
            annotation(layer, getattr(answer, model), audio.duration)
            for answer, model, layers in sources
            if answer
            for layer in layers(answer, audio.duration)
            if layer[-1]
        ],
        # Much has no namespace, so every answer is also here, whole.
        "sandbox": {name: part for name, part in analysis.model_dump(mode="json").items() if part is not None},
    }
    return json.dumps(document, indent=2) + "\n"
