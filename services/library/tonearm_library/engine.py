"""The library's engine: its database, and the signature of a recording."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from tonearm_library import features
from tonearm_library.store import Store
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.analysis import Answers
from tonearm_shared.engine import Engine
from tonearm_shared.models.cards import Card
from tonearm_shared.runtime import Runtime


class LibraryEngine(Engine):
    name = "library"

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self.store = Store(runtime.settings)

    def load(self) -> None:
        """The signature has no weights."""

    def cards(self) -> list[Card]:
        return [features.CARD]

    async def analyze(self, recording: Recording, wanted: Collection[str]) -> Answers:
        return Answers(audio=recording.info, signature=await self.workers.run(features.signature, recording))

    async def check(self) -> None:
        await self.store.check()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            yield
        finally:
            await self.store.close()
