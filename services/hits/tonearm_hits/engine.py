"""The shipped charts and the user's own."""

from collections.abc import Collection
from pathlib import Path

from tonearm_hits.chart import FORMAT, Chart
from tonearm_hits.releases import table_from_audio
from tonearm_hits.routing import DEFAULT_CHARTS, Market, Ranker
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.analysis import Answers
from tonearm_shared.contract.hits import Ranking
from tonearm_shared.engine import Engine
from tonearm_shared.models.cards import Card
from tonearm_shared.models.store import ModelStore

SHIPPED = Path(__file__).with_name("models")


class HitsEngine(Engine):
    name = "hits"

    def load(self) -> None:
        self._charts = ModelStore(SHIPPED, self.own_models, _load_market, FORMAT)
        self.ranker()

    def cards(self) -> list[Card]:
        return self._charts.cards()

    async def analyze(self, recording: Recording, wanted: Collection[str]) -> Answers:
        return Answers(audio=recording.info, hits=await self.workers.run(self.rank_recording, recording))

    def rank_recording(self, recording: Recording) -> Ranking:
        ranker = self.ranker()
        [tracks] = ranker.rank(table_from_audio(recording.info))
        return Ranking.model_validate({"tracks": tracks, "model": ranker.ref})

    def ranker(self, name: str | None = None) -> Ranker:
        """Reads a chart's files the first time, so call it from a worker thread."""
        return Ranker([self._charts.get(each) for each in ([name] if name else DEFAULT_CHARTS)])


def _load_market(folder: Path, card: Card) -> Market:
    return Market(card.ref, Chart.load(folder))
