"""The segments service's engine."""

from collections.abc import Collection

from tonearm_segments.analysis import Analyzer
from tonearm_segments.model import RHYTHM, SECTIONS, open_store
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.analysis import Answers
from tonearm_shared.engine import Engine
from tonearm_shared.models.cards import Card


class SegmentsEngine(Engine):
    name = "segments"

    def load(self) -> None:
        models = open_store(self.own_models)
        for name in (RHYTHM, SECTIONS):
            models.get(name)
        self.analyzer = Analyzer(models)

    def cards(self) -> list[Card]:
        return self.analyzer.cards()

    async def analyze(self, recording: Recording, wanted: Collection[str]) -> Answers:
        return Answers(audio=recording.info, segments=await self.workers.run(self.analyzer.analyze, recording))
