"""Bounds on a request: a place in the queue, its size, and how long anyone waits for it."""

import asyncio
import time
from contextlib import ExitStack
from typing import NamedTuple

from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tonearm_shared.contract.registry import AUDIO_ROUTES, IMPORT_ROUTE, LONG_ROUTES, PCM_ROUTE, SHARD_PREFIX
from tonearm_shared.http.places import Places
from tonearm_shared.problems import DeadlineExceeded, InvalidInput, TooLarge, UploadStalled
from tonearm_shared.runtime import Runtime
from tonearm_shared.settings import MB, Settings
from tonearm_shared.uploads import carries_audio

MAX_TARGET_BYTES = 16_000
QUEUED_METHODS = ("POST", "PUT", "PATCH")  # not DELETE, so that a job can be cancelled under overload


class Bounds(NamedTuple):
    max_bytes: int
    deadline_seconds: float
    in_memory: bool = False


def bounds(request: Request, settings: Settings) -> Bounds:
    path = request.scope["path"]
    if path == IMPORT_ROUTE and int(request.headers.get("content-length", 0)) > settings.max_table_bytes:
        return Bounds(settings.max_bytes, settings.job_deadline_seconds)  # an export, which the route spools to disk
    if path != PCM_ROUTE and not (path in AUDIO_ROUTES and carries_audio(request)):
        return Bounds(settings.max_table_bytes, settings.deadline_seconds, in_memory=True)
    if path in LONG_ROUTES:
        return Bounds(settings.job_max_bytes, settings.job_deadline_seconds)
    return Bounds(settings.max_bytes, settings.deadline_seconds)


class Admission:
    def __init__(self, app: ASGIApp, runtime: Runtime, is_gateway: bool) -> None:
        self.app, self.settings, self.is_gateway = app, runtime.settings, is_gateway
        self.places = Places(self.settings)
        runtime.metrics.admitted.set_function(lambda: self.places.working)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = Request(scope, receive, send)
        if len(scope["path"].encode(errors="replace")) + len(scope["query_string"]) > MAX_TARGET_BYTES:
            raise InvalidInput(f"The URL is longer than the limit of {MAX_TARGET_BYTES} bytes.")
        address = request.client.host if request.client else ""
        caller = request.state.caller or address if self.is_gateway else None
        return await Exchange(request, send, self.settings, self.places).run(self.app, caller)


class Exchange:
    """Runs one request, and cancels it at its deadline or when the client hangs up.

    It takes a place in the queue, and its deadline starts, only once its body is in: a slow link holds up nobody.
    """

    def __init__(self, request: Request, send: Send, settings: Settings, places: Places) -> None:
        self._request, self._send, self._settings, self._places = request, send, settings, places
        self._bounds = bounds(request, settings)
        # A call between shards belongs to a request that has its place already. Queued, it could deadlock them.
        self._queued = request.method in QUEUED_METHODS and not request.scope["path"].startswith(SHARD_PREFIX)
        self._received, self._waited_seconds = 0, 0.0
        self._arriving, self._taken = ExitStack(), ExitStack()
        self._watcher: asyncio.Task[Message] | None = None
        self._answered = self._hung_up = False

    async def run(self, app: ASGIApp, caller: str | None) -> None:
        self._check_size(int(self._request.headers.get("content-length", 0)))
        if self._queued:
            self._places.start_upload(caller)
            self._arriving.callback(self._places.end_upload, caller)
        deadline = self._bounds.deadline_seconds
        try:
            with self._taken, self._arriving:
                async with asyncio.timeout(None if self._queued else deadline) as self._timer:
                    await app(self._request.scope, self.receive, self.send)
        except TimeoutError:
            if self._hung_up:
                raise ClientDisconnect from None
            raise DeadlineExceeded(f"No answer within {deadline:g} s. Send long work to /v1/jobs.") from None
        finally:
            self._answered = True
            if self._watcher:
                self._watcher.cancel()
            if self._bounds.in_memory:
                self._places.hold(-self._received)

    async def receive(self) -> Message:
        if self._watcher:
            return await asyncio.shield(self._watcher)
        message = await self._next_part()
        size = len(message.get("body", b""))
        self._check_size(self._received + size)
        if self._bounds.in_memory:
            self._places.hold(size)
        self._received += size
        if message["type"] == "http.request" and not message.get("more_body"):
            if self._queued:
                await self._places.start_work(self._waited_seconds)  # it may queue for as long as its upload took
                self._taken.callback(self._places.end_work)
                self._arriving.close()
            self._stop_in(self._bounds.deadline_seconds)
            self._watcher = asyncio.create_task(self._watch())
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.body" and not message.get("more_body"):
            self._answered = True
        await self._send(message)

    async def _next_part(self) -> Message:
        stall, rate, began = self._settings.stall_seconds, self._settings.min_upload_rate, time.monotonic()
        behind_seconds = max(0, self._waited_seconds - self._received / rate)
        try:
            async with asyncio.timeout(stall - behind_seconds):
                return await self._request.receive()
        except TimeoutError:
            raise UploadStalled(f"The upload paused for {stall:g} s, or fell below {rate} bytes a second.") from None
        finally:
            self._waited_seconds += time.monotonic() - began

    def _check_size(self, size: int) -> None:
        if size > self._bounds.max_bytes:
            raise TooLarge(f"The request is larger than the limit of {self._bounds.max_bytes / MB:g} MB.")

    async def _watch(self) -> Message:
        message = await self._request.receive()
        if not self._answered:
            self._hung_up = True
            self._stop_in(0)
        return message

    def _stop_in(self, seconds: float) -> None:
        if not self._timer.expired():
            self._timer.reschedule(asyncio.get_running_loop().time() + seconds)
