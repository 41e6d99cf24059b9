"""The shipped charts and the user's own."""

from pathlib import Path

from tonearm_hits.chart import FORMAT, Chart
from tonearm_hits.routing import Market, Ranker
from tonearm_shared.models.store import ModelStore

SHIPPED = Path(__file__).with_name("models")
# The first takes a tie, and any release of its years that no chart knows.
DEFAULT_CHARTS = ("zalo", "hot100")


class Charts(ModelStore[Market]):
    def __init__(self, own: Path) -> None:
        super().__init__(SHIPPED, own, lambda folder, card: Market(card.ref, Chart.load(folder)), FORMAT)

    def ranker(self, name: str | None = None) -> Ranker:
        """Reads a chart's files the first time, so call it from a worker thread."""
        return Ranker([self.get(each) for each in ([name] if name else DEFAULT_CHARTS)])
