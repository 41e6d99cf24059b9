"""Restoring a backup of this or any earlier release, in one transaction."""

import zipfile
import zlib
from contextlib import aclosing
from typing import IO

import asyncpg
from alembic.util import CommandError as UnknownRevision
from pydantic import ValidationError
from sqlalchemy import text
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm.errors import CommandError
from tonearm.runtime.backup import FORMAT, MANIFEST, Dump, Manifest, stored_columns
from tonearm.runtime.own_models import restoring_models
from tonearm.runtime.owners import Owner, installed_owners, migrate
from tonearm_shared.contract.registry import CONTENTS, TABLE_OWNERS
from tonearm_shared.database import Pool, driver_of
from tonearm_shared.database.migrate import upgrade
from tonearm_shared.settings import Settings

SCRATCH = "tonearm_restore"
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError)
SEQUENCES = """
    SELECT attname, pg_get_serial_sequence($1, attname) FROM pg_attribute
    WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped
    AND pg_get_serial_sequence($1, attname) IS NOT NULL"""


async def restore(settings: Settings, file: IO[bytes], name: str, *, replace: bool) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = Manifest.model_validate_json(archive.read(MANIFEST))
            if manifest.format > FORMAT or not manifest.owners.keys() <= TABLE_OWNERS.keys():
                raise UnknownRevision("format")
            with restoring_models(archive, settings.models, manifest.models, replace=replace):
                await load(settings, archive, manifest, replace)
    except UnknownRevision as error:
        raise CommandError(f"{name} is from a later release of Tonearm. Upgrade first.") from error
    except (*DAMAGE, ValidationError, asyncpg.DataError, asyncpg.IntegrityConstraintViolationError) as error:
        raise CommandError(f"{name} is damaged, or is not from `tonearm backup`. Nothing was changed.") from error


async def load(settings: Settings, archive: zipfile.ZipFile, manifest: Manifest, replace: bool) -> None:
    """Tables that the backup does not hold stay as they are."""
    owners = [owner for owner in installed_owners() if owner.name in manifest.owners]
    if absent := set(manifest.owners) - {owner.name for owner in owners}:
        raise CommandError(f"The backup holds the tables of {', '.join(absent)}. Install tonearm[all] to restore it.")
    await migrate(settings, owners)
    async with aclosing(Pool(settings)) as pool, pool.begin(long=True) as connection:
        for owner in owners:
            if not replace and await holds_data(connection, owner):
                raise CommandError("The database already has songs, tracks or jobs. Pass --replace to overwrite them.")
            async with owner.restoring(connection):
                await load_owner(connection, archive, owner, manifest.owners[owner.name])


async def holds_data(connection: AsyncConnection, owner: Owner) -> bool:
    tables = [table for table in owner.tables if table.name in CONTENTS]
    return any([await connection.scalar(text(f"SELECT EXISTS (SELECT FROM {table.name})")) for table in tables])


async def load_owner(connection: AsyncConnection, archive: zipfile.ZipFile, owner: Owner, dump: Dump) -> None:
    """Load into a scratch schema at the backup's revision, migrate that, and move the rows over."""
    search_path = await connection.scalar(text("SHOW search_path"))
    raw = await driver_of(connection)
    await raw.execute(f"CREATE SCHEMA {SCRATCH}")
    # The schemas after it hold the extensions' types.
    await raw.execute("SELECT set_config('search_path', $1, true)", f"{SCRATCH}, {search_path}")
    await connection.run_sync(upgrade, owner.name, owner.migrations, dump.revision, SCRATCH)
    for table in await raw.fetch("SELECT tablename FROM pg_tables WHERE schemaname = $1", SCRATCH):
        if table[0] in dump.columns:
            await raw.execute(f"TRUNCATE {table[0]} CASCADE")  # a migration may have put rows in it
    for table, columns in dump.columns.items():
        with archive.open(f"{table}.tsv") as member:
            await raw.copy_to_table(table, source=member, columns=columns, schema_name=SCRATCH)
    await connection.run_sync(upgrade, owner.name, owner.migrations, schema=SCRATCH)
    await raw.execute("SELECT set_config('search_path', $1, true)", search_path)

    names = [table.name for table in owner.tables]
    await raw.execute(f"TRUNCATE {', '.join(names)}")
    for name in names:
        listed = ", ".join(f'"{column}"' for column in await stored_columns(raw, name))
        rows = f"SELECT {listed} FROM {SCRATCH}.{name}"
        await raw.execute(f"INSERT INTO {name} ({listed}) OVERRIDING SYSTEM VALUE {rows}; ANALYZE {name}")
        for column, sequence in await raw.fetch(SEQUENCES, name):
            await raw.execute(
                f"SELECT setval('{sequence}', greatest(max({column}), nextval('{sequence}'))) FROM {name}"
            )
    await raw.execute(f"DROP SCHEMA {SCRATCH} CASCADE")
