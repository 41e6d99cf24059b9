"""The skeleton that makes a service from its routes and the engine behind them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, FastAPI, Query, Request, Response

from tonearm_shared.audio import pcm_message
from tonearm_shared.contract.registry import PCM_ROUTE
from tonearm_shared.engine import Engine
from tonearm_shared.http.app import base_app
from tonearm_shared.models.cards import ModelList
from tonearm_shared.runtime import Runtime


@dataclass(frozen=True)
class Service:
    engine: type[Engine]
    router: APIRouter


async def current_engine(request: Request) -> Any:
    """A dependency: `Annotated[MyEngine, Depends(current_engine)]`."""
    return request.app.state.engine


def create_app(service: Service, runtime: Runtime, *, exposed: bool = True) -> FastAPI:
    """`exposed` is false inside the gateway's process, where the gateway has already checked and admitted a request."""
    engine = service.engine(runtime)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with engine.running():
            await runtime.workers.run(engine.load)
            yield

    app = base_app(engine.name, runtime, lifespan, exposed=exposed)
    app.state.engine = engine
    app.include_router(service.router)

    @app.post(PCM_ROUTE, include_in_schema=False)
    async def answer(request: Request, wanted: Annotated[list[str], Query()]) -> Response:
        with await pcm_message.unpack(request.stream()) as recording:
            answers = await engine.answer(recording, wanted)
        return Response(answers.model_dump_json(), media_type="application/json")

    @app.get("/readyz", tags=["operations"])
    async def ready() -> dict[str, str]:
        """200 once the models are loaded and all that the service needs can be reached, otherwise 503."""
        await engine.check()
        return {"status": "ready"}

    @app.get("/v1/models", tags=["operations"])
    async def models() -> ModelList:
        """The card of each model that can be served."""
        return ModelList(models={engine.name: await asyncio.to_thread(engine.cards)})

    return app
