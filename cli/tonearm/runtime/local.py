"""Tonearm with no server to start: the same app, on a private socket, for as long as a command runs."""

import asyncio
import socket
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import uvicorn

from tonearm.errors import CommandError
from tonearm.runtime.stack import assembled
from tonearm_shared.contract.registry import SERVICE_OF, SERVICES
from tonearm_shared.settings import Settings

POLL_SECONDS = 0.005


class PrivateServer(uvicorn.Server):
    """Its one client has left when it stops, so it ends at once where uvicorn would drain for 0.2 s."""

    async def main_loop(self) -> None:
        while not self.should_exit:
            await asyncio.sleep(POLL_SECONDS)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for server in self.servers:
            server.close()
        for task in self.server_state.tasks:
            task.cancel()
        await asyncio.gather(*self.server_state.tasks, return_exceptions=True)
        await self.lifespan.shutdown()


@contextmanager
def local_transport(settings: Settings, services: Iterable[str]) -> Iterator[httpx.BaseTransport]:
    """A transport for `http://localhost`. The user's own files get the limits for jobs, and need no key."""
    own = {
        "api_keys": [],
        "read_keys": [],
        "job_workers": 0,
        "max_bytes": settings.job_max_bytes,
        "max_seconds": settings.job_max_seconds,
        "deadline_seconds": settings.job_deadline_seconds,
    }
    names = [
        name
        for name in dict.fromkeys(SERVICE_OF.get(each, each) for each in services)
        if name not in settings.service_urls
    ]
    has_tables = any(SERVICES[name].tables for name in names)
    with (
        assembled(settings.model_copy(update=own), names, gateway=True, database=has_tables, public=False) as app,
        tempfile.TemporaryDirectory(dir="/tmp") as folder,  # a socket's path must be short
    ):
        path = str(Path(folder, "socket"))
        server = PrivateServer(
            uvicorn.Config(app, uds=path, log_config=None, access_log=False, ws="none", lifespan="on", loop="asyncio")
        )
        thread = threading.Thread(target=server.run, daemon=True)
        thread.start()
        try:
            while not server.started:
                thread.join(POLL_SECONDS)
                if not thread.is_alive():
                    raise CommandError("Tonearm did not start. The log above has the cause.")
            with httpx.HTTPTransport(uds=path, verify=False) as transport:  # no TLS, so no certificates to load
                yield transport
        finally:
            server.should_exit = True
            thread.join()
