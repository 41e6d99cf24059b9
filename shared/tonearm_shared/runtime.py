"""What the gateway and the services of one process share."""

from types import TracebackType
from typing import Annotated, Self

from fastapi import Depends, Request

from tonearm_shared.audio.decoder_pool import DecoderPool
from tonearm_shared.metrics import Metrics
from tonearm_shared.settings import Settings
from tonearm_shared.workers import Workers


class Runtime:
    def __init__(self, settings: Settings, decoders: DecoderPool | None = None) -> None:
        self.settings = settings
        self.metrics = Metrics()
        self.workers = Workers(settings.threads, self.metrics)
        self.decoders = decoders or DecoderPool(settings.stall_seconds)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        self.workers.close()
        self.decoders.close()


async def current_runtime(request: Request) -> Runtime:
    runtime: Runtime = request.app.state.runtime
    return runtime


CurrentRuntime = Annotated[Runtime, Depends(current_runtime)]
