"""A catalog whose index is split over several processes. A recording's id, modulo their number, says which has it.

Shards only vote and rank. The process that took the request weighs their places together, as if it held them all.
"""

import asyncio
from collections.abc import Iterable
from typing import TypeVar

import httpx
import numpy as np
import structlog
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from tonearm_identify.index.block import Index
from tonearm_identify.matching.candidates import Candidate, LocalFinder
from tonearm_identify.matching.peaks import Peaks
from tonearm_identify.matching.searches import Search
from tonearm_identify.matching.spectrum import BINS
from tonearm_identify.matching.window import Window
from tonearm_shared.contract.registry import SHARD_PREFIX
from tonearm_shared.problems import InvalidInput, Unavailable
from tonearm_shared.settings import Settings

TIMEOUT = httpx.Timeout(12, connect=2)  # seconds, after which a shard is away for the rest of the request
KEEP_ALIVE_SECONDS = 4  # less than a server's own

T = TypeVar("T")


class PeaksMessage(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    peaks: bytes


class SearchMessage(PeaksMessage):
    salience: bytes
    search: Search

    def window(self) -> Window:
        """Without its levels, which only weighing needs."""
        salience = np.frombuffer(self.salience, "<f2").reshape(-1, BINS).astype(np.float32)
        return Window(0, salience[:0], salience, Peaks.from_bytes(self.peaks))


class Peers:
    """The other shards."""

    def __init__(self, settings: Settings) -> None:
        self.count, urls = settings.shards, settings.shard_url
        if len(urls) == 1 and "{shard}" in urls[0]:
            urls = [urls[0].replace("{shard}", str(number)) for number in range(self.count)]
        if settings.shard >= self.count:
            raise InvalidInput(f"TONEARM_SHARD is {settings.shard}, but must be under TONEARM_SHARDS, {self.count}.")
        if self.count > 1 and len(urls) < self.count:
            raise InvalidInput(f"TONEARM_SHARD_URL must hold {{shard}}, or list {self.count} URLs.")
        self.urls = {number: urls[number].rstrip("/") for number in range(self.count) if number != settings.shard}
        token = settings.service_token
        self._client = httpx.AsyncClient(
            headers={"Content-Type": "application/json"}
            | ({"Authorization": f"Bearer {token.get_secret_value()}"} if token else {}),
            timeout=TIMEOUT,
            limits=httpx.Limits(
                max_connections=None, max_keepalive_connections=None, keepalive_expiry=KEEP_ALIVE_SECONDS
            ),
            trust_env=False,
            verify=any(url.startswith("https") for url in urls),  # reading the certificates would slow every start
        )

    async def ask(self, shards: Iterable[int], route: str, body: str, reply: TypeAdapter[T]) -> dict[int, T]:
        """The reply of each shard that gave one."""
        replies = {}

        async def ask_one(shard: int) -> None:
            # The address names the part that is wanted, so a shard with other settings cannot answer for it.
            url = f"{self.urls[shard]}{SHARD_PREFIX}{shard}/{self.count}/{route}"
            try:
                replies[shard] = reply.validate_json(
                    (await self._client.post(url, content=body)).raise_for_status().content
                )
            except (httpx.HTTPError, ValidationError) as error:
                structlog.get_logger().warning("shard away", shard=shard, cause=repr(error))

        await asyncio.gather(*map(ask_one, shards))
        return replies

    async def close(self) -> None:
        await self._client.aclose()


CANDIDATES, PEAKS, SONG_IDS = TypeAdapter(list[Candidate]), TypeAdapter(PeaksMessage), TypeAdapter(list[int])


class ShardedFinder:
    """For one request. It is made on the event loop, and used on a worker thread.

    If it `needs_all`, a shard that is away fails the request at once. Otherwise the rest are searched.
    """

    def __init__(self, index: Index, peers: Peers, *, needs_all: bool) -> None:
        self._needs_all = needs_all
        self.local, self._peers, self._loop = LocalFinder(index, peers.count), peers, asyncio.get_running_loop()
        self._answering = set(peers.urls)
        self._owners: dict[str, int] = {}
        self._fetched: dict[str, Peaks] = {}

    def __bool__(self) -> bool:
        return bool(self.local or self._peers.urls)

    def candidates(self, window: Window, search: Search) -> list[Candidate]:
        if not self._answering:
            return self.local.candidates(window, search)
        message = SearchMessage(
            peaks=window.all_peaks.to_bytes(), salience=window.salience.astype("<f2").tobytes(), search=search
        )
        asked = asyncio.run_coroutine_threadsafe(
            self._ask(self._answering, "candidates", message.model_dump_json(), CANDIDATES), self._loop
        )
        found = self.local.candidates(window, search)
        for shard, theirs in asked.result().items():
            self._owners |= {each.digest: shard for each in theirs}
            found += theirs
        found.sort(key=lambda each: (-each.votes, each.song_id, each.alignment.offset))
        return found[: self.local.scaled(search).candidates]

    def peaks(self, digest: str) -> Peaks:
        if digest in self._owners and digest not in self._fetched:
            asking = self._ask({self._owners[digest]}, f"peaks/{digest}", "", PEAKS)
            for reply in asyncio.run_coroutine_threadsafe(asking, self._loop).result().values():
                self._fetched[digest] = Peaks.from_bytes(reply.peaks)
        return self._fetched.get(digest) or self.local.peaks(digest)

    async def copies_elsewhere(self, peaks: bytes) -> list[int]:
        replies = await self._ask(self._answering, "copies", PeaksMessage(peaks=peaks).model_dump_json(), SONG_IDS)
        return [song_id for song_ids in replies.values() for song_id in song_ids]

    def require_all(self) -> None:
        if away := sorted(self._peers.urls.keys() - self._answering):
            names = ", ".join(map(str, away))
            raise Unavailable(
                f"Part of the catalog could not be searched: shard {names} of {self._peers.count} is away.",
                retry_after=5,
            )

    async def _ask(self, shards: set[int], route: str, body: str, reply: TypeAdapter[T]) -> dict[int, T]:
        replies = await self._peers.ask(asked := shards & self._answering, route, body, reply)
        self._answering -= asked - replies.keys()
        if self._needs_all:
            self.require_all()
        return replies
