"""Calls to one service, in this process or across the network."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping

import httpx
import structlog
from starlette.types import ASGIApp

from tonearm_gateway.replicas import Replicas
from tonearm_shared.http.observe import REQUEST_ID
from tonearm_shared.problems import Overloaded, Unavailable
from tonearm_shared.settings import Settings

CONNECT_SECONDS = 2
KEEP_ALIVE_SECONDS = 4  # less than the services' own, so that they never close a connection under a request
RESTART_SECONDS = 20
RETRY_SECONDS = 0.2
MAX_BROKEN_CALLS = 2  # a request that kills a replica must not get to kill them all
IN_PROCESS = "http://127.0.0.1"

Body = Callable[[], AsyncIterator[bytes]]


class Upstream:
    def __init__(self, name: str, settings: Settings, app: ASGIApp | None = None) -> None:
        self.name = name
        urls = IN_PROCESS if app else settings.service_url(name) or ""
        self._replicas = Replicas([httpx.URL(url.strip()) for url in urls.split(",")]) if urls else None
        token = settings.service_token
        self._client = httpx.AsyncClient(
            transport=httpx.ASGITransport(app) if app else None,
            headers={"Authorization": f"Bearer {token.get_secret_value()}"} if token else {},
            timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),  # the caller's deadline covers the rest
            limits=httpx.Limits(max_connections=None, keepalive_expiry=KEEP_ALIVE_SECONDS),
            trust_env=False,
        )
        self._wait_until: float | None = 0  # None while the service answers

    @property
    def configured(self) -> bool:
        return self._replicas is not None

    async def request(
        self,
        method: str,
        target: str,
        headers: Mapping[str, str] | None = None,
        body: Body | None = None,
        *,
        repeatable: bool = True,
        patient: bool = True,
    ) -> httpx.Response:
        """The service's answer, or `Unavailable`.

        A patient call waits out a full queue, and a restart of a service that was answering. Once an outage
        has lasted longer than a restart, calls fail at once.
        """
        if self._replicas is None:
            raise Unavailable(f"The {self.name} service is not set up. Set TONEARM_{self.name.upper()}_URL.")
        failed = broken = 0
        while True:
            try:
                response = await self._send(self._replicas, method, target, headers or {}, body)
            except httpx.TransportError as error:
                if self._wait_until is None:
                    self._wait_until = time.monotonic() + RESTART_SECONDS
                delivered = not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
                broken += delivered
                failed += 1
                others = failed < len(self._replicas)
                hope = others or (patient and time.monotonic() < self._wait_until)
                if not hope or (delivered and not repeatable) or broken >= MAX_BROKEN_CALLS:
                    structlog.get_logger().warning("service unreachable", upstream=self.name, cause=repr(error))
                    raise Unavailable(f"The {self.name} service cannot be reached.") from error
                if others:
                    continue
            else:
                self._wait_until = None
                if response.status_code == httpx.codes.UNAUTHORIZED:
                    raise Unavailable(f"The {self.name} service refuses the gateway's TONEARM_SERVICE_TOKEN.")
                if not (patient and response.status_code == 503 and f'"{Overloaded.code}"' in response.text):
                    return response
            await asyncio.sleep(RETRY_SECONDS)

    async def _send(
        self, replicas: Replicas, method: str, target: str, headers: Mapping[str, str], body: Body | None
    ) -> httpx.Response:
        address, host = await replicas.choose()
        request_id = structlog.contextvars.get_contextvars().get("request_id", "")
        with replicas.calling(address):
            return await self._client.request(
                method,
                address.copy_with(raw_path=address.raw_path.rstrip(b"/") + target.encode()),
                headers=[
                    (k, v.encode("latin-1")) for k, v in {**headers, "Host": host, REQUEST_ID: request_id}.items()
                ],
                content=body() if body else None,
            )

    async def close(self) -> None:
        await self._client.aclose()


Upstreams = Mapping[str, Upstream]
