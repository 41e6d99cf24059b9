"""The tables that one part of Tonearm owns."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import exc, text
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_shared.database.faults import DatabaseFault, server_message
from tonearm_shared.database.migrate import upgrade
from tonearm_shared.database.pool import Pool
from tonearm_shared.settings import Settings


class Database:
    """One owner's tables. They are brought up to date on first use, unless `settings.migrate` is off."""

    def __init__(self, settings: Settings, owner: str, migrations: Path) -> None:
        self._owner, self._migrations = owner, migrations
        self._migrated = not settings.migrate
        self._pool = Pool(settings)

    @asynccontextmanager
    async def begin(self, **options: Any) -> AsyncIterator[AsyncConnection]:
        """A transaction, committed at the end. `options` are those of `Pool.begin`."""
        if not self._migrated:
            await self.migrate()
        async with self._pool.begin(**options) as connection:
            yield connection

    async def migrate(self) -> None:
        try:
            async with self._pool.begin(long=True) as connection:
                await connection.run_sync(upgrade, self._owner, self._migrations)
        except exc.DBAPIError as error:
            fault = DatabaseFault(f"The tables of {self._owner} cannot be brought up to date.", server_message(error))
            raise self._pool.reported(fault) from error
        self._migrated = True

    async def check(self) -> None:
        async with self.begin() as connection:
            await connection.execute(text(f"SELECT FROM {self._owner}_version"))

    async def close(self) -> None:
        await self._pool.aclose()
