"""A service as the gateway calls it, and the kind that runs in the gateway's own process."""

import asyncio
from collections.abc import Collection
from typing import Any, Protocol

from fastapi import FastAPI, Request
from starlette.types import ASGIApp, Receive, Scope, Send

from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.analysis import Answers
from tonearm_shared.engine import Engine
from tonearm_shared.models.cards import Card
from tonearm_shared.problems import Unavailable

Document = dict[str, Any]
ROUTING_KEYS = ("app", "endpoint", "path_params", "route", "router")


class Upstream(Protocol):
    """Each call raises a problem if the service cannot answer."""

    async def answer(self, recording: Recording, wanted: Collection[str]) -> Answers: ...

    async def forward(self, request: Request) -> ASGIApp:
        """The service's reply to a request for one of its own routes."""

    async def check(self) -> None: ...

    async def cards(self) -> list[Card]: ...

    async def openapi(self) -> Document: ...


class Upstreams(dict[str, Upstream]):
    """The services that are set up, by name."""

    def __missing__(self, name: str) -> Upstream:
        raise Unavailable(f"The {name} service is not set up. Set TONEARM_{name.upper()}_URL.")


class LocalUpstream:
    """It is handed the gateway's own recording or request, so nothing is copied."""

    def __init__(self, app: FastAPI) -> None:
        self._app = app
        self._engine: Engine = app.state.engine

    async def answer(self, recording: Recording, wanted: Collection[str]) -> Answers:
        return await self._engine.answer(recording, wanted)

    async def forward(self, request: Request) -> ASGIApp:
        return self._serve

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app({key: value for key, value in scope.items() if key not in ROUTING_KEYS}, receive, send)

    async def check(self) -> None:
        await self._engine.check()

    async def cards(self) -> list[Card]:
        return await asyncio.to_thread(self._engine.cards)

    async def openapi(self) -> Document:
        return self._app.openapi()
