"""A worker's hold on one job. It lapses without heartbeats, and another worker takes the job."""

import uuid
from dataclasses import dataclass
from datetime import timedelta
from typing import IO, Any

import pgqueuer
import sqlalchemy as sa
from pgqueuer.domain.types import QueueEntrypoint, QueueManagerId
from pgqueuer.ports.repository import EntrypointExecutionParameter
from pydantic import BaseModel
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_gateway.jobs.store import ENTRYPOINT, JobStore, queue_on
from tonearm_gateway.jobs.tables import job_audio, jobs
from tonearm_shared.database import Database
from tonearm_shared.problems import ProblemBody


@dataclass
class Claim:
    database: Database
    entry: pgqueuer.Job
    job: sa.Row[Any]
    progress: float = 0

    @classmethod
    async def next(cls, store: JobStore) -> "Claim | None":
        wanted = {QueueEntrypoint(ENTRYPOINT): EntrypointExecutionParameter(concurrency_limit=0)}
        lapse = timedelta(seconds=store.settings.job_heartbeat_seconds)
        async with store.database.begin() as connection:
            queue = await queue_on(connection)
            while entries := await queue.dequeue(1, wanted, QueueManagerId(uuid.uuid4()), None, lapse):
                start = jobs.update().where(jobs.c.id == uuid.UUID(bytes=entries[0].payload))
                start = start.values(status="running", progress=0, attempts=jobs.c.attempts + 1)
                if job := (await connection.execute(start.returning(jobs))).first():
                    return cls(store.database, entries[0], job)
                await queue.log_jobs([(entries[0], "canceled", None)])
        return None

    def _update(self, **values: Any) -> sa.Update:
        """Changes nothing once the job has been deleted, or taken by another worker."""
        return jobs.update().where(jobs.c.id == self.job.id, jobs.c.attempts == self.job.attempts).values(**values)

    async def _locked_entry(self, connection: AsyncConnection) -> pgqueuer.Queries:
        """Beat the heart. Everyone locks the queue's entry before the job, so that nobody deadlocks."""
        queue = await queue_on(connection)
        await queue.update_heartbeat([self.entry.id])
        return queue

    async def copy_audio(self, file: IO[bytes]) -> None:
        part = sa.select(job_audio.c.data).where(
            job_audio.c.job_id == self.job.id, job_audio.c.part == sa.bindparam("n")
        )
        async with self.database.begin() as connection:
            number = 0
            while data := await connection.scalar(part, {"n": number}):
                file.write(data)
                number += 1
        file.flush()

    async def heartbeat(self) -> bool:
        """Whether the job is still this worker's."""
        async with self.database.begin() as connection:
            await self._locked_entry(connection)
            return bool((await connection.execute(self._update(progress=round(self.progress, 3)))).rowcount)

    async def finish(self, outcome: BaseModel) -> None:
        if isinstance(outcome, ProblemBody):
            end = self._update(status="failed", error=outcome.model_dump(), finished=sa.func.now())
        else:
            end = self._update(
                status="done", progress=1, result=outcome.model_dump(mode="json"), finished=sa.func.now()
            )
        async with self.database.begin() as connection:
            queue = await self._locked_entry(connection)
            if (await connection.execute(end)).rowcount:
                await connection.execute(job_audio.delete().where(job_audio.c.job_id == self.job.id))
                await queue.log_jobs([(self.entry, "successful", None)])

    async def give_back(self, delay_seconds: float) -> None:
        """Queue the job again, without counting this attempt against it."""
        async with self.database.begin() as connection:
            undo = self._update(status="queued", progress=0, attempts=jobs.c.attempts - 1)
            queue = await self._locked_entry(connection)
            if (await connection.execute(undo)).rowcount:
                await queue.retry_job(self.entry, timedelta(seconds=delay_seconds), None)
