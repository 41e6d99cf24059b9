"""A service in other processes, reached over HTTP."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable, Collection, Mapping
from typing import TypeVar
from urllib.parse import quote, urlencode

import httpx
import structlog
from fastapi import Request
from fastapi.responses import StreamingResponse
from pydantic import TypeAdapter, ValidationError
from starlette.types import ASGIApp

from tonearm_gateway.replicas import Replicas
from tonearm_gateway.retrying import Busy, Retrying
from tonearm_gateway.upstream import Document
from tonearm_shared.audio import pcm_message
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.analysis import Answers
from tonearm_shared.contract.registry import PCM_ROUTE, WRITE_PREFIXES
from tonearm_shared.http.observe import REQUEST_ID
from tonearm_shared.models.cards import Card, ModelList
from tonearm_shared.problems import NotFound, Overloaded, Problem, ProblemBody, Relayed, Unavailable
from tonearm_shared.settings import Settings

CONNECT_SECONDS = 2
KEEP_ALIVE_SECONDS = 4  # less than the services' own, so that they never close a connection under a request
REQUEST_HEADERS = ("accept", "content-type")
HOP_HEADERS = ("connection", "content-encoding", "content-length", "date", "server", "transfer-encoding")

T = TypeVar("T")
Body = Callable[[], AsyncIterator[bytes]]


class RemoteUpstream:
    def __init__(self, name: str, settings: Settings) -> None:
        self._name = name
        token = settings.service_token
        self._client = httpx.AsyncClient(
            headers={"Authorization": f"Bearer {token.get_secret_value()}"} if token else {},
            timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),  # the caller's deadline covers the rest
            limits=httpx.Limits(max_connections=None, keepalive_expiry=KEEP_ALIVE_SECONDS),
            trust_env=False,
        )
        urls = [httpx.URL(url.strip()) for url in settings.service_urls[name].split(",")]
        self._replicas = Replicas(urls, self._client)
        self._retrying = Retrying(self._replicas)

    async def answer(self, recording: Recording, wanted: Collection[str]) -> Answers:
        target = f"{PCM_ROUTE}?{urlencode([('wanted', name) for name in wanted])}"
        response = await self._call("POST", target, {}, lambda: pcm_message.pack(recording), repeatable=True)
        return await self._parse(Answers, response)

    async def forward(self, request: Request) -> ASGIApp:
        path, query = request.scope["path"], quote(request.scope["query_string"], safe="&=%+")
        if {".", ".."} & set(path.split("/")):  # or a read key could step from its routes into the catalog's
            raise NotFound("There is no such route.")
        with tempfile.TemporaryFile() as spool:  # kept whole, so that it can be sent again to another replica
            async for chunk in request.stream():
                spool.write(chunk)
            spool.flush()
            headers = {name: request.headers[name] for name in REQUEST_HEADERS if name in request.headers}
            response = await self._call(
                request.method,
                quote(path) + (f"?{query}" if query else ""),
                headers | {"content-length": str(spool.tell())},
                lambda: pcm_message.file_chunks(spool),
                repeatable=request.method == "GET" or not path.startswith(WRITE_PREFIXES),
            )
        kept = {name: value for name, value in response.headers.items() if name not in HOP_HEADERS}
        return StreamingResponse(_chunks(response), response.status_code, kept)

    async def check(self) -> None:
        await self._ask_any(dict[str, str], "/readyz")

    async def cards(self) -> list[Card]:
        return (await self._ask_any(ModelList, "/v1/models")).models.get(self._name, [])

    async def openapi(self) -> Document:
        return await self._ask_any(Document, "/openapi.json")

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _call(
        self, method: str, target: str, headers: Mapping[str, str], body: Body, *, repeatable: bool
    ) -> httpx.Response:
        """A reply whose body is still to be read. It waits out a full queue, and a restart."""
        headers = {**headers, REQUEST_ID: structlog.contextvars.get_contextvars().get("request_id", "")}

        async def attempt() -> httpx.Response:
            address = await self._replicas.choose(checked=not repeatable)
            response = await self._replicas.send(address, method, target, headers, body())
            if response.status_code in (httpx.codes.UNAUTHORIZED, httpx.codes.SERVICE_UNAVAILABLE):
                problem = await self._problem(response)
                if problem.body().code == Overloaded.code:
                    raise Busy
                raise Unavailable(problem.detail)
            return response

        try:
            return await self._retrying.run(attempt, repeatable=repeatable)
        except httpx.TransportError as error:
            raise self._unreachable(error) from error

    async def _ask_any(self, schema: type[T], path: str) -> T:
        """The first good reply of any replica, so that one that is away or frozen does not speak for all."""

        async def ask(address: httpx.URL) -> T:
            return await self._parse(schema, await self._replicas.send(address, "GET", path))

        calls = [asyncio.create_task(ask(address)) for address in await self._replicas.addresses()]
        problem: Problem = Unavailable(f"The {self._name} service cannot be reached.")
        try:
            for call in asyncio.as_completed(calls):
                try:
                    return await call
                except httpx.TransportError:
                    continue
                except Problem as error:
                    problem = error
            raise problem
        finally:
            for call in calls:
                call.cancel()
            await asyncio.gather(*calls, return_exceptions=True)

    async def _parse(self, schema: type[T], response: httpx.Response) -> T:
        if not response.is_success:
            raise await self._problem(response)
        return await self._read(schema, response)

    async def _problem(self, response: httpx.Response) -> Problem:
        body = await self._read(ProblemBody, response)
        if response.status_code == httpx.codes.UNAUTHORIZED:
            return Unavailable(f"The {self._name} service refuses the gateway's TONEARM_SERVICE_TOKEN.")
        return Relayed(body)

    async def _read(self, schema: type[T], response: httpx.Response) -> T:
        try:
            return TypeAdapter(schema).validate_json(await response.aread())
        except httpx.TransportError as error:
            raise self._unreachable(error) from error
        except ValidationError as error:
            raise Unavailable(f"The {self._name} service's address answers, but not as Tonearm does.") from error
        finally:
            await response.aclose()

    def _unreachable(self, error: httpx.TransportError) -> Problem:
        structlog.get_logger().warning("service unreachable", upstream=self._name, cause=repr(error))
        return Unavailable(f"The {self._name} service cannot be reached.")


async def _chunks(response: httpx.Response) -> AsyncIterator[bytes]:
    try:
        async for chunk in response.aiter_bytes():
            yield chunk
    finally:
        await response.aclose()
