"""The jobs in a backup. It holds their tables and not the queue, which is rebuilt from them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_gateway.jobs.store import ENTRYPOINT, queue_on
from tonearm_gateway.jobs.tables import METADATA, jobs

__all__ = ["METADATA", "restoring"]


@asynccontextmanager
async def restoring(connection: AsyncConnection) -> AsyncIterator[None]:
    await connection.execute(sa.text("LOCK TABLE pgqueuer"))  # before the jobs, in the order that workers lock them
    yield
    queue = await queue_on(connection)
    await queue.clear_queue()
    await connection.execute(jobs.update().where(jobs.c.finished.is_(None)).values(status="queued", progress=0))
    queued = sa.select(jobs.c.id).where(jobs.c.status == "queued").order_by(jobs.c.created)
    for job_id in await connection.scalars(queued):
        await queue.enqueue(ENTRYPOINT, job_id.bytes)
