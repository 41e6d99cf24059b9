"""The segments service's engine."""

import asyncio
from collections.abc import Collection

from tonearm_segments.analysis import Fields, Measures
from tonearm_segments.events import sound_events
from tonearm_segments.features import BeatFeatures, FeatureExtractor
from tonearm_segments.model import RHYTHM, SECTIONS, Model, open_store
from tonearm_segments.spectra.sounding import Sounding
from tonearm_segments.structure.form import Form, find_form
from tonearm_segments.timeline import loudness, one_section, sections
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.analysis import Answers
from tonearm_shared.contract.common import Reason
from tonearm_shared.contract.segments import SegmentsResult
from tonearm_shared.engine import Engine
from tonearm_shared.models.cards import Card
from tonearm_shared.music import is_music

MIN_SECONDS = 2.0


class SegmentsEngine(Engine):
    name = "segments"

    def load(self) -> None:
        self.models = open_store(self.own_models)
        self.extractor = FeatureExtractor(self.settings.home / "cache" / self.name)
        self.models.get(SECTIONS)
        if "beats" not in self.models.get(RHYTHM).networks:
            _ = self.extractor.madmom  # loaded now, and not by the first request

    def cards(self) -> list[Card]:
        return self.models.cards()

    async def analyze(self, recording: Recording, wanted: Collection[str]) -> Answers:
        return Answers(
            audio=recording.info,
            segments=await self.segments(recording) if "segments" in wanted else None,
            events=await self.workers.run(sound_events, recording) if "events" in wanted else None,
        )

    async def segments(self, recording: Recording) -> SegmentsResult:
        music, reason, rhythm, structure = await self.workers.run(self._prepare, recording)
        fields: Fields = {"model": structure.card.ref, "rhythm_model": rhythm.card.ref}
        if reason:
            return await self.workers.run(self._refuse, music, fields | {"reason": reason})
        (features, form), keys = await asyncio.gather(
            self.workers.run(self._rhythm_and_form, music, rhythm, structure),
            self.workers.run(self.extractor.key_activations, music),
        )
        return await self.workers.run(self._assemble, music, Measures(features, keys, rhythm), form, fields)

    def _prepare(self, recording: Recording) -> tuple[Sounding, Reason | None, Model, Model]:
        music = Sounding(recording)
        reason = recording.reason(MIN_SECONDS) or (music.reason(MIN_SECONDS) if music.length else "silent")
        reason = reason or (None if is_music(recording) else "not_music")
        return music, reason, self.models.get(RHYTHM), self.models.get(SECTIONS)

    def _rhythm_and_form(self, music: Sounding, rhythm: Model, structure: Model) -> tuple[BeatFeatures, Form]:
        features = self.extractor.extract(music, self.extractor.activations(music, rhythm), rhythm)
        return features, find_form(features, structure)

    @staticmethod
    def _refuse(music: Sounding, fields: Fields) -> SegmentsResult:
        parts = sections(music, one_section(music), lambda *_: {})
        return SegmentsResult(sections=parts, loudness=loudness(music.whole, 0, music.whole.duration), **fields)

    @staticmethod
    def _assemble(music: Sounding, measures: Measures, form: Form, fields: Fields) -> SegmentsResult:
        parts = sections(music, form, lambda *span: measures.tempo(*span) | measures.key(*span))
        fields = fields | measures.whole(music)
        return SegmentsResult(sections=parts, loudness=loudness(music.whole, 0, music.whole.duration), **fields)
