"""Jobs as their owners make, read and delete them. The audio is kept in PostgreSQL, where any replica finds it."""

import asyncio
import hashlib
import json
import uuid
from datetime import datetime, timedelta
from pathlib import Path
from typing import IO, cast

import sqlalchemy as sa
import structlog
from pgqueuer import AsyncpgDriver, Queries
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_gateway.jobs.tables import NAME, job_audio, jobs
from tonearm_shared.contract.jobs import Job, JobSummary
from tonearm_shared.database import Database, driver_of
from tonearm_shared.problems import Conflict, NotFound, Overloaded
from tonearm_shared.settings import Settings

OWNER, MIGRATIONS = "gateway", Path(__file__).parents[1] / "migrations"
ENTRYPOINT = "tonearm"
PART_BYTES = 1 << 20
QUEUE_RETRY_SECONDS = 30


async def queue_on(connection: AsyncConnection) -> Queries:
    """pgqueuer inside this transaction."""
    await connection.execute(sa.select(1))  # SQLAlchemy only begins at the first statement
    return Queries(AsyncpgDriver(await driver_of(connection)))


def request_digest(file: IO[bytes], kind: str, fields: dict[str, str]) -> str:
    """The file's name is no part of it: the same content under another name is the same request."""
    file.seek(0)
    given = {field: text for field, text in fields.items() if field != NAME}
    digest = hashlib.sha256(json.dumps([kind, given], sort_keys=True).encode())
    while part := file.read(PART_BYTES):
        digest.update(part)
    return digest.hexdigest()


class JobStore:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = Database(settings, OWNER, MIGRATIONS)
        self.added = asyncio.Event()  # wakes this process's workers before their next poll

    async def create(
        self, caller: str, key: str | None, kind: str, fields: dict[str, str], file: IO[bytes]
    ) -> uuid.UUID:
        digest = await asyncio.to_thread(request_digest, file, kind, fields) if key else ""
        request_id = structlog.contextvars.get_contextvars().get("request_id", "")
        row = {"caller": caller, "idempotency_key": key, "digest": digest, "kind": kind, "fields": fields}
        async with self.database.begin(long=True) as connection:
            new = insert(jobs).values(id=uuid.uuid4(), request_id=request_id, **row).on_conflict_do_nothing()
            job_id: uuid.UUID | None = await connection.scalar(new.returning(jobs.c.id))
            if job_id is None:
                same_key = sa.select(jobs).where(jobs.c.caller == caller, jobs.c.idempotency_key == key)
                earlier = (await connection.execute(same_key)).first()
                if earlier is None or earlier.digest != digest:
                    raise Conflict("This Idempotency-Key was used for a different request. Choose a new one.")
                return cast(uuid.UUID, earlier.id)
            waiting = (
                await connection.execute(sa.select(sa.func.count()).where(jobs.c.finished.is_(None)))
            ).scalar_one()
            if waiting > self.settings.max_queued_jobs:
                raise Overloaded(f"{self.settings.max_queued_jobs} jobs are waiting already.", QUEUE_RETRY_SECONDS)
            file.seek(0)
            for number, part in enumerate(iter(lambda: file.read(PART_BYTES), b"")):
                await connection.execute(job_audio.insert(), {"job_id": job_id, "part": number, "data": part})
            await (await queue_on(connection)).enqueue(ENTRYPOINT, job_id.bytes)
        self.added.set()
        return job_id

    async def get(self, caller: str, job_id: uuid.UUID) -> Job:
        async with self.database.begin() as connection:
            row = (await connection.execute(sa.select(jobs).where(self._visible(caller, job_id)))).mappings().first()
        if row is None:
            raise NotFound("This key has no such job. It may have expired.")
        return Job.model_validate({**row, "name": row["fields"].get(NAME)})

    async def newest(
        self,
        caller: str,
        kind: str | None,
        ids: list[uuid.UUID] | None,
        before: tuple[datetime, uuid.UUID] | None,
        limit: int,
    ) -> list[JobSummary]:
        columns = jobs.c["id", "kind", "status", "progress", "created", "finished", "fields"]
        query = sa.select(*columns).where(self._owned(caller)).order_by(jobs.c.created.desc(), jobs.c.id.desc())
        if kind:
            query = query.where(jobs.c.kind == kind)
        if ids is not None:
            query = query.where(jobs.c.id.in_(ids))
        if before:
            query = query.where(sa.tuple_(jobs.c.created, jobs.c.id) < before)
        async with self.database.begin() as connection:
            rows = (await connection.execute(query.limit(limit))).mappings()
            return [JobSummary.model_validate({**row, "name": row["fields"].get(NAME)}) for row in rows]

    async def delete(self, caller: str, job_id: uuid.UUID) -> None:
        """A worker that has the job stops when it next reports progress and finds it gone."""
        async with self.database.begin() as connection:
            if not (await connection.execute(jobs.delete().where(self._visible(caller, job_id)))).rowcount:
                raise NotFound("This key has no such job. It may have expired.")

    async def delete_expired(self) -> None:
        async with self.database.begin() as connection:
            await connection.execute(jobs.delete().where(jobs.c.finished < self._expiry()))
            await (await queue_on(connection)).clear_queue_log(ENTRYPOINT)

    def _expiry(self) -> sa.ColumnElement[datetime]:
        return sa.func.now() - timedelta(seconds=self.settings.job_expiry_seconds)

    def _visible(self, caller: str, job_id: uuid.UUID) -> sa.ColumnElement[bool]:
        return (jobs.c.id == job_id) & self._owned(caller)

    def _owned(self, caller: str) -> sa.ColumnElement[bool]:
        alive = jobs.c.finished.is_(None) | (jobs.c.finished >= self._expiry())
        return (jobs.c.caller == caller) & alive
