"""A service's replicas: choosing one for each call, and noticing one that has stalled."""

import asyncio
import socket
import time
from collections import Counter
from collections.abc import AsyncIterator, Mapping

import httpx

LOOKUP_SECONDS = 5
AVOID_SECONDS = 5
# A replica answers /healthz however busy it is, so one that does not is frozen or cut off.
WATCH_SECONDS, STALL_SECONDS, RECHECK_SECONDS = 1, 8, 0.5


class Stalled(httpx.TransportError):
    """The replica has the request, and gives no sign of life."""


class Replicas:
    """A load balancer spreads connections, and ours are kept alive. So every address of a name is called directly."""

    def __init__(self, urls: list[httpx.URL], client: httpx.AsyncClient) -> None:
        self._urls, self._client = urls, client
        self._hosts: dict[httpx.URL, str] = {}  # the name that each address was found under
        self._looked_up = -float("inf")
        self._busy: Counter[httpx.URL] = Counter()
        self._used: dict[httpx.URL, float] = {}
        self._failed: dict[httpx.URL, float] = {}

    def __len__(self) -> int:
        return len(self._hosts)

    async def addresses(self) -> list[httpx.URL]:
        if time.monotonic() - self._looked_up > LOOKUP_SECONDS or not self._hosts:
            self._looked_up = time.monotonic()
            found = {address: url.netloc.decode() for url in self._urls for address in await resolve(url)}
            self._hosts = found or self._hosts
            self._used = {address: at for address, at in self._used.items() if address in self._hosts}
            self._failed = {address: at for address, at in self._failed.items() if address in self._hosts}
        return list(self._hosts)

    async def choose(self, *, checked: bool = False) -> httpx.URL:
        """The least busy address. One that failed is the last choice until it is seen to be alive again.

        `checked` first asks it for a sign of life, for a call that could not move to another once it is sent.
        """
        if not (addresses := await self.addresses()):
            raise httpx.ConnectError("the name does not resolve")
        for address in [each for each, at in self._failed.items() if time.monotonic() - at > AVOID_SECONDS][:1]:
            self._failed[address] = time.monotonic()
            if await self._is_alive(address, RECHECK_SECONDS):
                self._failed.pop(address, None)
        address = min(addresses, key=lambda a: (self._failed.get(a, 0), self._busy[a], self._used.get(a, 0)))
        self._used[address] = time.monotonic()
        if checked and len(addresses) > 1 and await self._is_alive(address, STALL_SECONDS) is None:
            self._failed[address] = time.monotonic()
            raise httpx.ConnectTimeout(f"no sign of life for {STALL_SECONDS} s")
        return address

    async def send(
        self,
        address: httpx.URL,
        method: str,
        target: str,
        headers: Mapping[str, str] | None = None,
        content: AsyncIterator[bytes] | None = None,
    ) -> httpx.Response:
        """The reply, as soon as its head has come."""
        request = self._request(address, method, target, headers or {}, content)
        call = asyncio.create_task(self._client.send(request, stream=True))
        watch = asyncio.create_task(self._watch(address))
        self._busy[address] += 1
        try:
            await asyncio.wait([call, watch], return_when=asyncio.FIRST_COMPLETED)
            if not call.done():
                raise Stalled(f"no sign of life for {STALL_SECONDS} s")
            response = call.result()
        except httpx.TransportError:
            self._failed[address] = time.monotonic()
            raise
        finally:
            self._busy -= Counter([address])
            call.cancel()
            watch.cancel()
        self._failed.pop(address, None)
        return response

    async def _watch(self, address: httpx.URL) -> None:
        """Returns once the replica has stalled."""
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            if await self._is_alive(address, STALL_SECONDS) is None:
                return

    async def _is_alive(self, address: httpx.URL, seconds: float) -> bool | None:
        """None for silence. A replica that refuses the call may be draining, and still finish what it has."""
        try:
            async with asyncio.timeout(seconds):
                await self._client.send(self._request(address, "GET", "/healthz", {}, None))
        except (TimeoutError, httpx.TimeoutException):
            return None
        except httpx.TransportError:
            return False
        return True

    def _request(
        self,
        address: httpx.URL,
        method: str,
        target: str,
        headers: Mapping[str, str],
        body: AsyncIterator[bytes] | None,
    ) -> httpx.Request:
        named = {**headers, "Host": self._hosts.get(address, address.netloc.decode())}
        url = address.copy_with(raw_path=address.raw_path.rstrip(b"/") + target.encode())
        encoded = [(name.encode(), value.encode("latin-1")) for name, value in named.items()]
        return self._client.build_request(method, url, headers=encoded, content=body)


async def resolve(url: httpx.URL) -> list[httpx.URL]:
    if url.scheme == "https":  # its certificate is for the name
        return [url]
    try:
        found = await asyncio.get_running_loop().getaddrinfo(url.host, url.port, type=socket.SOCK_STREAM)
    except OSError:
        return []
    return [url.copy_with(host=str(address[0])) for *_, address in found]
