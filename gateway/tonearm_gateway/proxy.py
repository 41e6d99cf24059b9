"""Each service's own routes, passed through or called by the gateway."""

from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

import httpx
from fastapi import FastAPI, Request, Response
from pydantic import BaseModel
from starlette.datastructures import MutableHeaders
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from structlog.contextvars import get_contextvars

from tonearm_gateway.upstream import Upstreams
from tonearm_shared.contract.registry import SERVICES
from tonearm_shared.http.errors import allowed_methods
from tonearm_shared.http.observe import REQUEST_ID
from tonearm_shared.problems import ProblemBody, Relayed

KEPT_HEADERS = ("content-type", "content-disposition", "location")


class Forwarded(Response):
    """A service's reply, as the return value of one of the gateway's own routes."""

    def __init__(self, reply: ASGIApp) -> None:
        super().__init__()
        self._reply = reply

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._reply(scope, receive, send)


class Proxy:
    """An ASGI app, so that it takes every method and the service is the one to say which it allows."""

    def __init__(self, upstreams: Upstreams, name: str, own_routes: Sequence[BaseRoute] = ()) -> None:
        self._upstreams, self._name, self._own_routes = upstreams, name, own_routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_own_methods(message: Message) -> None:
            if message.get("status") == HTTPStatus.METHOD_NOT_ALLOWED:
                headers = MutableHeaders(scope=message)
                methods = {*headers.get("Allow", "").split(", "), *allowed_methods(self._own_routes, scope)}
                headers["Allow"] = ", ".join(sorted(methods))
            await send(message)

        reply = await self._upstreams[self._name].forward(Request(scope, receive))
        await reply(scope, receive, send_with_own_methods)


async def call_service(
    request: Request, name: str, method: str, path: str, body: BaseModel | None = None, **options: Any
) -> Response:
    """A route of a service, wherever it runs. Its problem is raised."""
    transport = httpx.ASGITransport(Proxy(request.app.state.upstreams, name))
    headers = {"content-type": "application/json", REQUEST_ID: get_contextvars().get("request_id", "")}
    content = body.model_dump_json() if body else None
    asked = httpx.Request(method, f"http://localhost{path}", headers=headers, content=content, **options)
    reply = await transport.handle_async_request(asked)
    if await reply.aread() and not reply.is_success:
        raise Relayed(ProblemBody.model_validate_json(reply.content))
    kept = {key: reply.headers[key] for key in KEPT_HEADERS if key in reply.headers}
    return Response(reply.content, reply.status_code, kept)


def add_proxies(app: FastAPI, upstreams: Upstreams) -> None:
    own_routes = list(app.routes)  # some share a path with a service
    for name, contract in SERVICES.items():
        for prefix in contract.prefixes:
            for path in [prefix] if prefix.endswith("/") else [prefix, prefix + "/{rest:path}"]:
                app.router.routes.append(Route(path, Proxy(upstreams, name, own_routes)))
