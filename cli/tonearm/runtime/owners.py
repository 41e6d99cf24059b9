"""The parts of Tonearm that own tables."""

import importlib
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from tonearm_shared.database import Database
from tonearm_shared.settings import Settings

# Each owner's module of tables, and its migrations from the folder of that module.
LAYOUT = {
    "identify": ("tonearm_identify.catalog.tables", "../migrations"),
    "gateway": ("tonearm_gateway.jobs.tables", "migrations"),
}


@dataclass(frozen=True)
class Owner:
    name: str
    tables: list[sa.Table]  # each after those that it refers to
    migrations: Path


def installed_owners() -> list[Owner]:
    """An image for one service holds only its own."""
    owners = []
    for name, (module_name, migrations) in LAYOUT.items():
        try:
            module = importlib.import_module(module_name)
            if name == "gateway":
                importlib.import_module("pgqueuer")
        except ModuleNotFoundError:
            continue
        folder = (Path(str(module.__file__)).parent / migrations).resolve()
        owners.append(Owner(name, module.METADATA.sorted_tables, folder))
    return owners


async def migrate(settings: Settings) -> list[Owner]:
    owners = installed_owners()
    for owner in owners:
        database = Database(settings, owner.name, owner.migrations)
        try:
            await database.migrate()
        finally:
            await database.close()
    return owners
