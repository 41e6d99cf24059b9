"""What every service's engine has in common."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from typing import ClassVar, Self

from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.analysis import Answers
from tonearm_shared.contract.registry import SERVICES
from tonearm_shared.models.cards import Card
from tonearm_shared.problems import BadRequest
from tonearm_shared.runtime import Runtime
from tonearm_shared.settings import Settings


class Engine(ABC):
    """A service's models and connections, and the answers that it makes with them."""

    name: ClassVar[str]  # in the registry

    def __init__(self, runtime: Runtime) -> None:
        self.settings, self.workers = runtime.settings, runtime.workers
        self.own_models = runtime.settings.models / self.name

    @classmethod
    def loaded(cls, settings: Settings | None = None) -> Self:
        """An engine outside a server, as for evaluation."""
        engine = cls(Runtime(settings or Settings()))
        engine.load()
        return engine

    @abstractmethod
    def load(self) -> None:
        """Read the models that answer by default. It runs on a worker thread, before the service is ready."""

    @abstractmethod
    def cards(self) -> list[Card]:
        """The card of each model that can be served."""

    @abstractmethod
    async def analyze(self, recording: Recording, wanted: Collection[str]) -> Answers:
        """The service's answers that `wanted` names. CPU work goes to `self.workers`."""

    async def answer(self, recording: Recording, wanted: Collection[str]) -> Answers:
        """`analyze`, for a recording that the gateway decoded."""
        if recording.rate != (rate := SERVICES[self.name].rate):
            raise BadRequest(
                f"The gateway sent {recording.rate} Hz, but this service reads {rate} Hz. Run one version of both."
            )
        return await self.analyze(recording, wanted)

    async def check(self) -> None:  # noqa: B027
        """Raise a problem while something that the engine needs cannot be reached."""

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Holds connections and background tasks for as long as the service runs."""
        yield
