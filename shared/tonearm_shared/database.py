"""PostgreSQL connections that turn an outage into a problem, and come back by themselves."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import asyncpg
import structlog
from sqlalchemy import exc, text
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

from tonearm_shared.migrate import upgrade
from tonearm_shared.problems import DiskFull, Problem, Unavailable
from tonearm_shared.settings import Settings

CONNECT_SECONDS = 5
POOL_SIZE, POOL_OVERFLOW, POOL_WAIT_SECONDS = 3, 9, 30
DISK_FULL = "53100"
# SQLSTATE classes: connection, login, no such database, resources, shutdown; and the schema not being there yet.
OUTAGES = ("08", "28", "3D", "53", "57P", "42P01")


async def connect(settings: Settings) -> asyncpg.Connection:
    """A plain connection. asyncpg reads the URL itself, so libpq's options such as `sslmode` work."""
    if settings.database_url is None:
        raise Unavailable("There is no database. Set TONEARM_DATABASE_URL.")
    url = settings.database_url.get_secret_value().replace("postgresql+asyncpg:", "postgresql:", 1)
    try:
        return await asyncpg.connect(url, timeout=CONNECT_SECONDS)
    except (OSError, ValueError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
        # A URL that does not parse is quoted in the message, password and all.
        cause = "the URL is malformed" if isinstance(error, ValueError) else repr(error)
        structlog.get_logger().warning("database unreachable", cause=cause)
        raise Unavailable("The database cannot be reached.") from None


def outage(error: Exception) -> Problem | None:
    state = getattr(getattr(error, "orig", error), "sqlstate", None) or ""
    if state == DISK_FULL:
        return DiskFull("The database's disk is full. Nothing was changed.")
    lost = isinstance(error, ConnectionError | exc.TimeoutError) or getattr(error, "connection_invalidated", False)
    return Unavailable("The database cannot be reached.") if lost or state.startswith(OUTAGES) else None


class Database:
    """One owner's tables. They are brought up to date on first use, unless `settings.migrate` is off."""

    def __init__(self, settings: Settings, owner: str, migrations: Path) -> None:
        self._owner, self._migrations = owner, migrations
        self._migrated = not settings.migrate
        self._engine = create_async_engine(
            "postgresql+asyncpg://",
            async_creator=lambda: connect(settings),
            pool_pre_ping=True,
            pool_size=POOL_SIZE,
            max_overflow=POOL_OVERFLOW,
            pool_timeout=POOL_WAIT_SECONDS,
            hide_parameters=True,
        )

    @asynccontextmanager
    async def _transaction(self, **options: Any) -> AsyncIterator[AsyncConnection]:
        try:
            async with self._engine.connect() as connection:
                await connection.execution_options(**options)
                async with connection.begin():
                    yield connection
        except (ConnectionError, exc.SQLAlchemyError, asyncpg.PostgresError) as error:
            if problem := outage(error):
                raise problem from error
            raise

    @asynccontextmanager
    async def begin(self, **options: Any) -> AsyncIterator[AsyncConnection]:
        """A transaction, committed at the end. `options` are SQLAlchemy's, such as `isolation_level`."""
        if not self._migrated:
            await self.migrate()
        async with self._transaction(**options) as connection:
            yield connection

    async def migrate(self) -> None:
        async with self._transaction() as connection:
            await connection.run_sync(upgrade, self._owner, self._migrations)
        self._migrated = True

    async def check(self) -> None:
        async with self.begin() as connection:
            await connection.execute(text(f"SELECT FROM {self._owner}_version"))

    async def close(self) -> None:
        await self._engine.dispose()
