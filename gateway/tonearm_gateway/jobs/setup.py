"""The jobs' part of the gateway's app."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext

from fastapi import FastAPI

from tonearm_gateway.jobs.api import router
from tonearm_gateway.jobs.store import JobStore
from tonearm_gateway.jobs.worker import working


def add_jobs(app: FastAPI) -> AbstractAsyncContextManager[None]:
    """Add the routes, and return what runs the workers."""
    runtime = app.state.runtime
    app.state.jobs = store = JobStore(runtime.settings)
    app.include_router(router)

    @asynccontextmanager
    async def running() -> AsyncIterator[None]:
        try:
            async with working(runtime, store, app.state.upstreams) if runtime.settings.database_url else nullcontext():
                yield
        finally:
            await store.database.close()

    return running()
