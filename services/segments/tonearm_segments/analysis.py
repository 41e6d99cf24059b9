"""Put the whole answer together."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from tonearm_segments.features import BeatFeatures, FeatureExtractor
from tonearm_segments.key.keys import find_key
from tonearm_segments.model import RHYTHM, SECTIONS, Model
from tonearm_segments.rhythm.bars import prevailing_meter
from tonearm_segments.rhythm.tempo import fit_tempo
from tonearm_segments.structure.form import find_form
from tonearm_segments.structure.labels import letter
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.segments import Section, SegmentsResult
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.models.cards import Card
from tonearm_shared.models.store import ModelStore
from tonearm_shared.settings import Settings

MIN_SECONDS = 2.0
Fields = dict[str, Any]


def tempo_fields(piece: BeatFeatures, start: float, end: float) -> Fields:
    beats = piece.beats[slice(*np.searchsorted(piece.beats, [start, end]))]
    if (fit := fit_tempo(beats)) is None:
        return {}
    bpm, steadiness = fit
    return {"tempo": round(bpm, 1), "tempo_confidence": round(piece.prior.confidence(bpm, beats) * steadiness, 3)}


def key_fields(activations: Floats, start: float, end: float, rhythm: Model) -> Fields:
    key = find_key(activations, start, end, rhythm.networks["key"])
    return {"key": key.name, "camelot": key.camelot, "key_confidence": round(key.confidence, 3)} if key else {}


def loudness(recording: Recording, start: float, end: float) -> float | None:
    lufs = recording.loudness(start, end)
    return None if lufs is None else round(lufs, 2)


class Analyzer:
    def __init__(self, models: ModelStore[Model], cache: Path | None = None) -> None:
        self._models = models
        self._extractor = FeatureExtractor(cache or Settings().home / "cache" / "segments")

    def cards(self) -> list[Card]:
        return self._models.cards()

    def analyze(self, recording: Recording) -> SegmentsResult:
        rhythm, sections, duration = self._models.get(RHYTHM), self._models.get(SECTIONS), recording.duration
        lufs = loudness(recording, 0, duration)
        fields: Fields = {"loudness": lufs, "model": sections.card.ref, "rhythm_model": rhythm.card.ref}
        if reason := recording.reason(MIN_SECONDS):
            whole = Section(start=0, end=duration, label=letter(0), confidence=1, loudness=lufs)
            return SegmentsResult(sections=[whole], reason=reason, **fields)

        piece = self._extractor.extract(recording, self._extractor.activations(recording), rhythm)
        activations = self._extractor.key_activations(recording)
        fields |= tempo_fields(piece, 0, duration) | key_fields(activations, 0, duration, rhythm)
        if "tempo" in fields:
            meter, confidence = prevailing_meter(piece.bars, piece.grid.is_beat)
            fields |= {"beats_per_bar": meter, "beats_per_bar_confidence": round(confidence, 3)}
        return SegmentsResult(
            sections=self._sections(recording, piece, activations, rhythm, sections),
            beats=piece.beats.round(3).tolist(),
            downbeats=piece.downbeats.round(3).tolist(),
            reason="no_beat" if "tempo" not in fields else "uncertain" if "key" not in fields else None,
            **fields,
        )

    @staticmethod
    def _sections(
        recording: Recording, piece: BeatFeatures, activations: Floats, rhythm: Model, model: Model
    ) -> list[Section]:
        form, sections = find_form(piece, model), []
        for index, (start, end) in enumerate(pairwise(form.times.tolist())):
            fields = tempo_fields(piece, start, end) | key_fields(activations, start, end, rhythm)
            if function := form.functions[index]:
                fields |= {"function": function[0], "function_confidence": round(function[1], 3)}
            fields |= {"label": letter(form.groups[index]), "confidence": round(float(form.confidences[index]), 3)}
            span = np.round([start, end], 3).tolist()
            sections.append(Section(start=span[0], end=span[1], loudness=loudness(recording, start, end), **fields))
        return sections
