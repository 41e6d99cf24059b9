"""One connection, which never waits for long on a server that is frozen."""

import asyncio
import os
import socket
from contextlib import suppress

import asyncpg

from tonearm_shared.database.faults import refusal, unusable_url
from tonearm_shared.database.url import Target

CLOSE_SECONDS = 1
DRIVER_ERRORS = (OSError, asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError)


class Connection(asyncpg.Connection):
    def set_socket_options(self, options: list[tuple[int, int, int]]) -> None:
        if (stream := self._transport.get_extra_info("socket")).family != socket.AF_UNIX:
            for option in options:
                stream.setsockopt(*option)

    async def ping(self, seconds: float) -> None:
        """Raises, and ends the connection, unless the server answers in time. A pooler passes this on to it."""
        try:
            async with asyncio.timeout(seconds):
                await self.execute("SELECT")
        except BaseException:
            self.terminate()
            raise

    async def close(self, *, timeout: float | None = None) -> None:
        with suppress(*DRIVER_ERRORS):  # it is closed all the same
            async with asyncio.timeout(CLOSE_SECONDS):
                await super().close()


async def connect(target: Target, seconds: float) -> Connection:
    """Raises a problem that names the cause."""
    try:
        async with asyncio.timeout(seconds):
            if target.host:  # uvloop logs a stray exception for a failing lookup of its own that we gave up on
                await asyncio.get_running_loop().getaddrinfo(target.host, None, type=socket.SOCK_STREAM)
            # A pooler in transaction mode gives each transaction another session, which lacks our statements.
            connection: Connection = await asyncpg.connect(
                target.dsn, timeout=None, statement_cache_size=0, connection_class=Connection
            )
    except (*DRIVER_ERRORS, ValueError, IndexError) as error:
        if isinstance(error, FileNotFoundError | PermissionError):  # the ssl module does not say which file
            for name, path in target.files.items():
                if not os.access(path, os.R_OK):
                    raise unusable_url(f"its {name}, the certificate file {path}, is missing or unreadable") from None
        raise refusal(error) from None
    connection.set_socket_options(target.socket_options)
    return connection
