"""Room on the embedded database's disk. PostgreSQL stops altogether when it cannot write its log."""

import asyncio
import shutil
from pathlib import Path

from starlette.types import ASGIApp, Receive, Scope, Send

from tonearm_shared.contract.registry import WRITE_PREFIXES
from tonearm_shared.problems import DiskFull
from tonearm_shared.settings import MB

RESERVE_BYTES = 64 * MB  # the log grows by 16 MB at a time
POLL_SECONDS = 0.05
STORING_PREFIXES = (*WRITE_PREFIXES, "/v1/jobs")


class DiskReserve:
    """Refuses a request that stores something, or cancels it, before the disk is full. Deleting stays possible."""

    def __init__(self, app: ASGIApp, folder: Path) -> None:
        self.app, self.folder = app, folder

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") not in ("POST", "PUT", "PATCH") or not scope["path"].startswith(STORING_PREFIXES):
            return await self.app(scope, receive, send)
        full = DiskFull(f"The database's disk has less than {RESERVE_BYTES // MB} MB free. Nothing was stored.")
        if not self._has_room():
            raise full
        timer = asyncio.timeout(None)
        try:
            async with timer:
                watcher = asyncio.create_task(self._watch(timer))
                try:
                    return await self.app(scope, receive, send)
                finally:
                    watcher.cancel()
        except TimeoutError:
            if timer.expired():
                raise full from None
            raise

    async def _watch(self, timer: asyncio.Timeout) -> None:
        while self._has_room():
            await asyncio.sleep(POLL_SECONDS)
        timer.reschedule(0)

    def _has_room(self) -> bool:
        return shutil.disk_usage(self.folder).free >= RESERVE_BYTES
