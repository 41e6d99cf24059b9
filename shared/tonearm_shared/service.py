"""The skeleton that makes a service from its routes and the engine behind them."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from typing import Any, Protocol

from fastapi import APIRouter, FastAPI, Request

from tonearm_shared.http.app import base_app
from tonearm_shared.models.cards import Card, ModelList
from tonearm_shared.runtime import Runtime


class Engine(Protocol):
    """A service's loaded models and connections."""

    def cards(self) -> list[Card]: ...


@dataclass(frozen=True)
class Service:
    name: str
    router: APIRouter
    open: Callable[[Runtime], AbstractAsyncContextManager[Engine]]
    check: Callable[[Any], Any] | None = None  # awaited with the engine by /readyz; raises a Problem if not ready


async def current_engine(request: Request) -> Any:
    """A dependency: `Annotated[MyEngine, Depends(current_engine)]`."""
    return request.app.state.engine


def create_app(service: Service, runtime: Runtime, *, exposed: bool = True) -> FastAPI:
    """`exposed` is false inside the gateway's process, where the gateway has already checked and admitted a request."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with service.open(runtime) as app.state.engine:
            yield

    app = base_app(service.name, runtime, lifespan, exposed=exposed)
    app.include_router(service.router)

    @app.get("/readyz", tags=["operations"])
    async def ready() -> dict[str, str]:
        """200 once the models are loaded and all that the service needs can be reached, otherwise 503."""
        if service.check:
            await service.check(app.state.engine)
        return {"status": "ready"}

    @app.get("/v1/models", tags=["operations"])
    async def models() -> ModelList:
        """The card of each model that can be served."""
        return ModelList(models={service.name: app.state.engine.cards()})

    return app
