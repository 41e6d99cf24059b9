"""The parts of Tonearm that own tables."""

import importlib
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_shared.contract.registry import TABLE_OWNERS
from tonearm_shared.database import Database
from tonearm_shared.settings import Settings


@dataclass(frozen=True)
class Owner:
    name: str
    tables: list[sa.Table]  # each after those that it refers to
    migrations: Path
    restoring: Callable[[AsyncConnection], AbstractAsyncContextManager[object]]  # runs around a restore of them
    migrated: Callable[[AsyncConnection], Awaitable[None]] | None  # adds what only some databases can have


def installed_owners() -> list[Owner]:
    """Those that are installed: an image for one service holds only its own. Both hooks are optional."""
    owners = []
    for name, module_name in TABLE_OWNERS.items():
        try:
            package, module = importlib.import_module(f"tonearm_{name}"), importlib.import_module(module_name)
        except ModuleNotFoundError:
            continue
        migrations = Path(package.__path__[0], "migrations")
        restoring, migrated = getattr(module, "restoring", nullcontext), getattr(module, "migrated", None)
        owners.append(Owner(name, module.METADATA.sorted_tables, migrations, restoring, migrated))
    return owners


async def migrate(settings: Settings, owners: list[Owner]) -> None:
    for owner in owners:
        database = Database(settings, owner.name, owner.migrations)
        try:
            await database.migrate()
            if owner.migrated:
                async with database.begin(long=True) as connection:
                    await owner.migrated(connection)
        finally:
            await database.close()
