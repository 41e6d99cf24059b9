"""Transactions on the library."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_library import vectors
from tonearm_library.tables import tracks
from tonearm_shared.database import Database
from tonearm_shared.problems import Unavailable
from tonearm_shared.settings import Settings

MIGRATIONS = Path(__file__).with_name("migrations")
WRITER_LOCK = int.from_bytes(b"library")
QUICK_INDEX_TRACKS = 2000  # with more, building the index is left to `tonearm migrate`
# The best plan depends on a filter's values, and no query here runs long enough to repay compiling or a second process.
PLANNING = {"plan_cache_mode": "force_custom_plan", "jit": "off", "max_parallel_workers_per_gather": "0"}
SET_PLANNING = sa.select(*(sa.func.set_config(name, value, True) for name, value in PLANNING.items()))


class Store:
    def __init__(self, settings: Settings) -> None:
        self._database = Database(settings, "library", MIGRATIONS)
        self._migrates = self._must_migrate = settings.migrate
        self._writer = asyncio.Lock()

    def reading(self) -> AbstractAsyncContextManager[AsyncConnection]:
        """One snapshot. It never waits for a writer."""
        return self._begin(isolation_level="REPEATABLE READ")

    @asynccontextmanager
    async def writing(self) -> AsyncIterator[AsyncConnection]:
        """Writers take turns across replicas, so that two copies that arrive at once still find each other."""
        async with self._writer, self._begin() as connection:
            await connection.execute(sa.select(sa.func.pg_advisory_xact_lock(WRITER_LOCK)))
            yield connection

    async def check(self) -> None:
        async with self._begin() as connection:
            await connection.execute(sa.select(tracks.c.id).limit(0))

    async def close(self) -> None:
        await self._database.close()

    @asynccontextmanager
    async def _begin(self, **options: str) -> AsyncIterator[AsyncConnection]:
        try:
            if self._must_migrate:
                await self._migrate()
            async with self._database.begin(**options) as connection:
                await connection.execute(SET_PLANNING)
                yield connection
        except Unavailable as problem:
            # After an outage, the database that comes back may be another one, without the tables.
            self._must_migrate = self._migrates and not isinstance(problem, vectors.NoPgvector)
            raise

    async def _migrate(self) -> None:
        await self._database.migrate()
        async with self._database.begin(long=True) as connection:
            is_large = await connection.scalar(sa.select(tracks.c.id).offset(QUICK_INDEX_TRACKS).limit(1))
            await vectors.migrated(connection, build=not is_large)
        self._must_migrate = False
