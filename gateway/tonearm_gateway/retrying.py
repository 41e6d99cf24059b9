"""When a call to a service is worth making again."""

import time
from collections.abc import Awaitable, Callable
from datetime import timedelta

import httpx
import stamina

from tonearm_gateway.replicas import Replicas, Stalled

RESTART_SECONDS = 20
RETRY_SECONDS = 0.2
MAX_BROKEN_CALLS = 2  # a request that kills a replica must not get to kill them all


class Busy(Exception):
    """The replica's queue is full."""


class Retrying:
    """Another replica is tried at once. A service that was answering is waited for as long as a restart takes."""

    def __init__(self, replicas: Replicas) -> None:
        self._replicas = replicas
        self._wait_until: float | None = 0  # None while the service answers

    async def run(self, call: Callable[[], Awaitable[httpx.Response]], *, repeatable: bool) -> httpx.Response:
        failures: list[bool] = []  # whether each call that failed had been delivered

        def pause(error: BaseException) -> bool | float:
            if not isinstance(error, httpx.TransportError):
                self._wait_until = None
                return isinstance(error, Busy) and RETRY_SECONDS
            if self._wait_until is None:
                self._wait_until = time.monotonic() + RESTART_SECONDS
            failures.append(not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout))
            if sum(failures) >= (MAX_BROKEN_CALLS if repeatable else 1):
                return False
            if len(failures) < len(self._replicas):
                return 0.0
            return not isinstance(error, Stalled) and time.monotonic() < self._wait_until and RETRY_SECONDS

        # The caller's deadline ends the wait long before this timeout.
        response = await stamina.AsyncRetryingCaller(attempts=None, timeout=timedelta(days=1))(pause, call)
        self._wait_until = None
        return response
