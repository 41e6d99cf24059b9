"""A backup: a ZIP with a manifest, and each table in COPY's text format, which any PostgreSQL reads."""

import os
import tempfile
import zipfile
from pathlib import Path
from typing import IO

import asyncpg
from pydantic import BaseModel

from tonearm.owners import migrate
from tonearm_shared.database import connect
from tonearm_shared.settings import Settings

FORMAT = 1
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


async def stored_columns(connection: asyncpg.Connection, table: str) -> list[str]:
    return [row[0] for row in await connection.fetch(STORED_COLUMNS, table)]


async def copy_out(connection: asyncpg.Connection, table: str, columns: list[str], member: IO[bytes]) -> None:
    async def write(data: bytes) -> None:
        member.write(data)

    await connection.copy_from_table(table, columns=columns, output=write)


async def back_up(settings: Settings, path: Path) -> None:
    """One consistent moment, taken while servers run. An earlier file at `path` stays until the new one is whole."""
    owners = await migrate(settings)
    manifest = Manifest(format=FORMAT, owners={})
    connection = await connect(settings)
    try:
        with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as staging:
            draft = Path(staging, path.name)
            draft.touch(0o600)
            with draft.open("wb") as file:
                with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                    async with connection.transaction(isolation="repeatable_read", readonly=True):
                        for owner in owners:
                            columns = {t.name: await stored_columns(connection, t.name) for t in owner.tables}
                            revision = await connection.fetchval(f"SELECT version_num FROM {owner.name}_version")
                            manifest.owners[owner.name] = Dump(revision=revision, columns=columns)
                            for table in columns:
                                with archive.open(f"{table}.tsv", "w", force_zip64=True) as member:
                                    await copy_out(connection, table, columns[table], member)
                    archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    finally:
        await connection.close()
