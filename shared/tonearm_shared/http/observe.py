"""A request id, a log line and a timing for each request."""

import re
import time
import uuid

import structlog
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tonearm_shared.http.errors import CLIENT_HUNG_UP
from tonearm_shared.metrics import Metrics

REQUEST_ID = "X-Request-ID"
VALID_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
PROBES = ("/healthz", "/readyz", "/metrics")


class Observe:
    def __init__(self, app: ASGIApp, service: str, metrics: Metrics, exposed: bool) -> None:
        self.app, self.service, self.metrics, self.exposed = app, service, metrics, exposed

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        given = Headers(scope=scope).get(REQUEST_ID, "")
        request_id = given if VALID_ID.fullmatch(given) else uuid.uuid4().hex
        status, began = CLIENT_HUNG_UP, time.perf_counter()

        async def labelled_send(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update({REQUEST_ID: request_id, "X-Content-Type-Options": "nosniff"})
            await send(message)

        with structlog.contextvars.bound_contextvars(request_id=request_id, service=self.service):
            try:
                return await self.app(scope, receive, labelled_send)
            finally:
                seconds = time.perf_counter() - began
                route = getattr(scope.get("route"), "path", "other")  # the pattern, so that labels stay few
                self.metrics.request_seconds.labels(self.service, route, status).observe(seconds)
                log = structlog.get_logger()
                write = log.info if self.exposed and scope["path"] not in PROBES else log.debug
                write("request", method=scope["method"], path=scope["path"], status=status, seconds=round(seconds, 3))
