"""Transactions on the catalog, and the revisions that tell readers it has changed."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from uuid import uuid4

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_identify.catalog.tables import movies, recordings, songs, state
from tonearm_shared.contract.catalog import CatalogSummary
from tonearm_shared.database import Database
from tonearm_shared.problems import Unavailable
from tonearm_shared.settings import Settings

MIGRATIONS = Path(__file__).parents[1] / "migrations"


class Catalog:
    """`on_open` runs in a write transaction before first use, and again after each outage."""

    def __init__(self, settings: Settings, on_open: Callable[[AsyncConnection], Awaitable[None]]) -> None:
        self._database = Database(settings, "identify", MIGRATIONS)
        self._migrates, self._on_open = settings.migrate, on_open
        self._is_open = False
        self._writer = asyncio.Lock()

    def reading(self) -> AbstractAsyncContextManager[AsyncConnection]:
        """One snapshot. It never waits for a writer."""
        return self._begin(isolation_level="REPEATABLE READ")

    @asynccontextmanager
    async def writing(self) -> AsyncIterator[AsyncConnection]:
        """Writers take turns across replicas, so each may look before it inserts."""
        # Queueing in the process first keeps waiting writers from using up the readers' connections.
        async with self._writer, self._begin(long=True) as connection:
            await connection.execute(sa.select(state.c.id).with_for_update())
            yield connection

    async def close(self) -> None:
        await self._database.close()

    @asynccontextmanager
    async def _begin(self, **options: object) -> AsyncIterator[AsyncConnection]:
        try:
            if not self._is_open:
                await self._open()
            async with self._database.begin(**options) as connection:
                yield connection
        except Unavailable:
            self._is_open = False  # what comes back may be another database, even an empty one
            raise

    async def _open(self) -> None:
        if self._migrates:
            await self._database.migrate()
        async with self._database.begin() as connection:
            await self._on_open(connection)
        self._is_open = True


async def mark_changed(connection: AsyncConnection, *, audio: bool = False) -> None:
    """`audio` says that recordings came or went, so that every replica's index must follow."""
    token = uuid4()
    await connection.execute(state.update().values(revision=token, **({"recordings_revision": token} if audio else {})))


async def revisions(connection: AsyncConnection) -> tuple[str, str]:
    """That of the whole catalog, and that of its recordings."""
    row = (await connection.execute(sa.select(state.c.revision, state.c.recordings_revision))).one_or_none()
    if row is None:  # a snapshot from before a TRUNCATE sees nothing of what follows it
        raise Unavailable("The catalog is being restored.")
    return row.revision.hex, row.recordings_revision.hex


async def summary(connection: AsyncConnection) -> CatalogSummary:
    revision, _ = await revisions(connection)
    counts = (
        sa.select(sa.func.count()).select_from(table).scalar_subquery().label(table.name)
        for table in (songs, movies, recordings)
    )
    return CatalogSummary(revision=revision, **(await connection.execute(sa.select(*counts))).one()._mapping)
