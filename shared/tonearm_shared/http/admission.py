"""Bounds on a request: a place in the queue, its size, and how long anyone waits for it."""

import asyncio

from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tonearm_shared.contract.registry import AUDIO_ROUTES, LONG_ROUTES, PCM_ROUTE
from tonearm_shared.problems import DeadlineExceeded, InvalidInput, Overloaded, TooLarge, UploadStalled
from tonearm_shared.runtime import Runtime
from tonearm_shared.settings import MB, Settings
from tonearm_shared.uploads import carries_audio

MAX_TARGET_BYTES = 16_000


def bounds(request: Request, settings: Settings) -> tuple[int, float]:
    """The most bytes and seconds that this request may take."""
    path = request.scope["path"]
    if path != PCM_ROUTE and not (path in AUDIO_ROUTES and carries_audio(request)):
        return settings.max_table_bytes, settings.deadline_seconds
    if path in LONG_ROUTES:
        return settings.job_max_bytes, settings.job_deadline_seconds
    return settings.max_bytes, settings.deadline_seconds


class Admission:
    def __init__(self, app: ASGIApp, runtime: Runtime) -> None:
        self.app, self.settings = app, runtime.settings
        self.capacity = self.settings.threads * self.settings.queue_per_thread
        self.admitted = 0
        runtime.metrics.admitted.set_function(lambda: self.admitted)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = Request(scope)
        if len(scope["path"].encode(errors="replace")) + len(scope["query_string"]) > MAX_TARGET_BYTES:
            raise InvalidInput(f"The URL is longer than the limit of {MAX_TARGET_BYTES} bytes.")
        exchange = Exchange(receive, send, *bounds(request, self.settings), self.settings.stall_seconds)
        exchange.check_size(int(request.headers.get("content-length", 0)))
        places = int(request.method in ("POST", "PUT", "PATCH"))  # so that a job can be cancelled under overload
        if self.admitted + places > self.capacity:
            raise Overloaded(f"All {self.capacity} places in the queue are taken.")
        self.admitted += places
        try:
            return await exchange.run(self.app, scope, uploading=bool(places))
        finally:
            self.admitted -= places


class Exchange:
    """Runs one request, and cancels it at its deadline or when the client hangs up."""

    def __init__(self, receive: Receive, send: Send, max_bytes: int, deadline: float, stall_seconds: float) -> None:
        self._receive, self._send = receive, send
        self._max_bytes, self._deadline, self._stall_seconds = max_bytes, deadline, stall_seconds
        self._received = 0
        self._watcher: asyncio.Task[Message] | None = None
        self._answered = self._hung_up = False

    def check_size(self, size: int) -> None:
        if size > self._max_bytes:
            raise TooLarge(f"The request is larger than the limit of {self._max_bytes / MB:g} MB.")

    async def run(self, app: ASGIApp, scope: Scope, *, uploading: bool) -> None:
        # The deadline starts once the upload is in: a slow link is no reason to refuse a large file.
        try:
            async with asyncio.timeout(None if uploading else self._deadline) as self._timer:
                await app(scope, self.receive, self.send)
        except TimeoutError:
            if self._hung_up:
                raise ClientDisconnect from None
            raise DeadlineExceeded(f"No answer within {self._deadline:g} s. Send long work to /v1/jobs.") from None
        finally:
            self._answered = True
            if self._watcher:
                self._watcher.cancel()

    async def receive(self) -> Message:
        if self._watcher:
            return await asyncio.shield(self._watcher)
        try:
            async with asyncio.timeout(self._stall_seconds):
                message = await self._receive()
        except TimeoutError:
            raise UploadStalled(f"No part of the upload arrived for {self._stall_seconds:g} s.") from None
        self._received += len(message.get("body", b""))
        self.check_size(self._received)
        if message["type"] == "http.request" and not message.get("more_body"):
            self._stop_in(self._deadline)
            self._watcher = asyncio.create_task(self._watch())
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.body" and not message.get("more_body"):
            self._answered = True
        await self._send(message)

    async def _watch(self) -> Message:
        message = await self._receive()
        if not self._answered:
            self._hung_up = True
            self._stop_in(0)
        return message

    def _stop_in(self, seconds: float) -> None:
        if not self._timer.expired():
            self._timer.reschedule(asyncio.get_running_loop().time() + seconds)
