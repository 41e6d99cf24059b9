"""The two kinds of room that a request with a body needs: one while it arrives, and one while it is worked on."""

import asyncio
from collections import Counter

from tonearm_shared.problems import Overloaded, RateLimited
from tonearm_shared.settings import Settings

CALLER_SHARE = 0.25  # of the uploads that may be arriving


class Places:
    def __init__(self, settings: Settings) -> None:
        self.capacity = settings.threads * settings.queue_per_thread
        self.working = 0
        self._free = asyncio.Semaphore(self.capacity)
        self._max_uploads, self._uploads = settings.max_uploads, Counter[str]()
        self._max_held, self._held = self.capacity * settings.max_table_bytes, 0

    def start_upload(self, caller: str | None) -> None:
        """`caller` is None for the gateway, which speaks for everyone."""
        if self._free.locked():  # said now, so that nobody sends a large file in vain
            raise self._full()
        if self._uploads.total() >= self._max_uploads:
            raise Overloaded(f"{self._max_uploads} uploads are arriving already.")
        if caller is not None and self._uploads[caller] >= (share := max(1, int(self._max_uploads * CALLER_SHARE))):
            raise RateLimited(f"One caller may send {share} uploads at once.")
        self._uploads[caller or ""] += 1

    def end_upload(self, caller: str | None) -> None:
        self._uploads -= Counter([caller or ""])

    def hold(self, size: int) -> None:
        """Count bytes of a body that is kept in memory; a negative size lets them go."""
        if self._held + size > self._max_held:
            raise Overloaded("Too many tables are arriving at once.")
        self._held += size

    async def start_work(self, patience_seconds: float) -> None:
        try:
            async with asyncio.timeout(patience_seconds if self._free.locked() else None):
                await self._free.acquire()
        except TimeoutError:
            raise self._full() from None
        self.working += 1

    def end_work(self) -> None:
        self.working -= 1
        self._free.release()

    def _full(self) -> Overloaded:
        return Overloaded(f"All {self.capacity} places in the queue are taken.")
