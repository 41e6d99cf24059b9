"""A backup: a ZIP with a manifest, the user's models, and each table in COPY's text format."""

import zipfile
import zlib
from contextlib import aclosing
from pathlib import Path
from typing import IO

import asyncpg
from pydantic import BaseModel, field_validator

from tonearm.errors import CommandError
from tonearm.library.replacing import replacing
from tonearm.runtime.own_models import is_model_path, own_models, write_models
from tonearm.runtime.owners import installed_owners
from tonearm_shared.contract.registry import TABLE_OWNERS
from tonearm_shared.database import Pool, driver_of
from tonearm_shared.settings import Settings

FORMAT = 2  # the first had no models
MANIFEST = "manifest.json"
STORED_COLUMNS = """
    SELECT attname FROM pg_attribute
    WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum"""


class Dump(BaseModel):
    revision: str  # the migration that the tables were at
    columns: dict[str, list[str]]  # by table, in the order of loading


class Manifest(BaseModel):
    format: int
    owners: dict[str, Dump]
    models: list[str] = []  # each as SERVICE/NAME

    @field_validator("models")
    @classmethod
    def _stay_in_their_folder(cls, models: list[str]) -> list[str]:
        if not all(map(is_model_path, models)):
            raise ValueError("not a model's name")
        return models


def is_backup(path: Path) -> bool:
    """Many documents are ZIP files too, and some have a manifest."""
    try:
        with zipfile.ZipFile(path) as archive:
            Manifest.model_validate_json(archive.read(MANIFEST))
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, RuntimeError):
        return False
    return True


async def stored_columns(connection: asyncpg.Connection, table: str) -> list[str]:
    return [row[0] for row in await connection.fetch(STORED_COLUMNS, table)]


async def copy_out(connection: asyncpg.Connection, table: str, columns: list[str], member: IO[bytes]) -> int:
    async def write(data: bytes) -> None:
        member.write(data)

    return int((await connection.copy_from_table(table, columns=columns, output=write)).split()[-1])


async def describe(connection: asyncpg.Connection) -> dict[str, Dump]:
    """The tables as they are. A backup never migrates, so that it can be taken before an upgrade."""

    async def exists(table: str) -> bool:
        return bool(await connection.fetchval("SELECT to_regclass($1) IS NOT NULL", table))

    installed, dumps = {owner.name: owner for owner in installed_owners()}, {}
    for name in TABLE_OWNERS:
        if not await exists(f"{name}_version"):
            continue
        if name not in installed:
            raise CommandError(f"The database holds the tables of {name}. Install tonearm[all] to back it up.")
        tables = [table.name for table in installed[name].tables if await exists(table.name)]
        revision = await connection.fetchval(f"SELECT version_num FROM {name}_version")
        dumps[name] = Dump(revision=revision, columns={t: await stored_columns(connection, t) for t in tables})
    return dumps


async def write_tables(connection: asyncpg.Connection, archive: zipfile.ZipFile, dump: Dump) -> dict[str, int]:
    rows = {}
    for table, columns in dump.columns.items():
        with archive.open(f"{table}.tsv", "w", force_zip64=True) as member:
            rows[table] = await copy_out(connection, table, columns, member)
    return rows


async def back_up(settings: Settings, path: Path) -> dict[str, int]:
    """One consistent moment, with the number of models and of each table's rows.

    A file at `path` stays until the new one is whole.
    """
    async with (
        aclosing(Pool(settings)) as pool,
        pool.begin(long=True, isolation_level="REPEATABLE READ", postgresql_readonly=True) as transaction,
    ):
        connection = await driver_of(transaction)
        manifest = Manifest(format=FORMAT, owners=await describe(connection), models=own_models(settings.models))
        # A database with none of our tables may be the wrong one, unless it is the embedded one of a home with models.
        if not manifest.owners and not (manifest.models and settings.database_folder):
            raise CommandError("This database holds nothing of Tonearm's. Check TONEARM_DATABASE_URL or TONEARM_HOME.")
        counts = {"models": len(manifest.models)}
        with (
            replacing(path, mode=0o600) as draft,
            zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive,
        ):
            for dump in manifest.owners.values():
                counts |= await write_tables(connection, archive, dump)
            write_models(archive, settings.models, manifest.models)
            archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
    return counts
