"""The hits service's engine."""

from collections.abc import Collection

from tonearm_hits.charts import Charts
from tonearm_hits.releases import table_from_audio
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.analysis import Answers
from tonearm_shared.contract.hits import Ranking
from tonearm_shared.engine import Engine
from tonearm_shared.models.cards import Card


class HitsEngine(Engine):
    name = "hits"

    def load(self) -> None:
        self.charts = Charts(self.own_models)
        self.charts.ranker()

    def cards(self) -> list[Card]:
        return self.charts.cards()

    async def analyze(self, recording: Recording, wanted: Collection[str]) -> Answers:
        return Answers(audio=recording.info, hits=await self.workers.run(self.rank_recording, recording))

    def rank_recording(self, recording: Recording) -> Ranking:
        ranker = self.charts.ranker()
        [tracks] = ranker.rank(table_from_audio(recording.info))
        return Ranking.model_validate({"tracks": tracks, "model": ranker.ref})
