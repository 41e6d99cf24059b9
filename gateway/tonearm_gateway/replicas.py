"""Choosing one of a service's replicas for each call."""

import asyncio
import socket
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

LOOKUP_SECONDS = 5
AVOID_SECONDS = 5


class Replicas:
    """A load balancer spreads connections, and ours are kept alive. So every address of a name is called directly."""

    def __init__(self, urls: list[httpx.URL]) -> None:
        self._urls = urls
        self._addresses: dict[httpx.URL, str] = {}  # and the name that each was found under
        self._looked_up = -float("inf")
        self._busy: Counter[httpx.URL] = Counter()
        self._used: dict[httpx.URL, float] = {}
        self._failed: dict[httpx.URL, float] = {}

    async def choose(self) -> tuple[httpx.URL, str]:
        """The least busy address that has not just failed, with its `Host` header."""
        now = time.monotonic()
        if now - self._looked_up > LOOKUP_SECONDS or not self._addresses:
            self._looked_up = now
            found = {address: url.netloc.decode() for url in self._urls for address in await resolve(url)}
            self._addresses = found or self._addresses
            self._used = {address: self._used.get(address, 0) for address in self._addresses}
        if not self._addresses:
            raise httpx.ConnectError("the name does not resolve")
        self._failed = {address: at for address, at in self._failed.items() if now - at < AVOID_SECONDS}
        address = min(self._addresses, key=lambda a: (self._failed.get(a, 0), self._busy[a], self._used[a]))
        self._used[address] = now
        return address, self._addresses[address]

    @contextmanager
    def calling(self, address: httpx.URL) -> Iterator[None]:
        self._busy[address] += 1
        try:
            yield
        except httpx.TransportError:
            self._failed[address] = time.monotonic()
            raise
        finally:
            self._busy -= Counter([address])

    def __len__(self) -> int:
        return len(self._addresses)


async def resolve(url: httpx.URL) -> list[httpx.URL]:
    if url.scheme == "https":  # its certificate is for the name
        return [url]
    try:
        found = await asyncio.get_running_loop().getaddrinfo(url.host, url.port, type=socket.SOCK_STREAM)
    except OSError:
        return []
    return [url.copy_with(host=str(address[0])) for *_, address in found]
