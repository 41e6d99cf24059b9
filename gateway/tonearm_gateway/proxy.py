"""Each service's own routes, passed through."""

from fastapi import FastAPI, Request, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from tonearm_gateway.upstream import Upstreams
from tonearm_shared.contract.registry import SERVICES


class Forwarded(Response):
    """A service's reply, as the return value of one of the gateway's own routes."""

    def __init__(self, reply: ASGIApp) -> None:
        super().__init__()
        self._reply = reply

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._reply(scope, receive, send)


class Proxy:
    """An ASGI app, so that it takes every method and the service is the one to say which it allows."""

    def __init__(self, upstreams: Upstreams, name: str) -> None:
        self._upstreams, self._name = upstreams, name

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        reply = await self._upstreams[self._name].forward(Request(scope, receive))
        await reply(scope, receive, send)


def add_proxies(app: FastAPI, upstreams: Upstreams) -> None:
    for name, contract in SERVICES.items():
        for prefix in contract.prefixes:
            for path in [prefix] if prefix.endswith("/") else [prefix, prefix + "/{rest:path}"]:
                app.router.routes.append(Route(path, Proxy(upstreams, name)))
