"""The gateway's app."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager

from fastapi import FastAPI

from tonearm_gateway import api, operations
from tonearm_gateway.documentation import add_merged_document
from tonearm_gateway.jobs import api as jobs_api
from tonearm_gateway.jobs.store import JobStore
from tonearm_gateway.jobs.worker import working
from tonearm_gateway.page import add_page
from tonearm_gateway.proxy import add_proxies
from tonearm_gateway.upstream import Upstream
from tonearm_shared.contract.registry import SERVICES
from tonearm_shared.http.app import base_app
from tonearm_shared.runtime import Runtime


def create_gateway(runtime: Runtime, local: Mapping[str, FastAPI]) -> FastAPI:
    """`local` holds the services that run in this process. The others are reached at their `TONEARM_*_URL`."""
    upstreams = {name: Upstream(name, runtime.settings, local.get(name)) for name in SERVICES}
    jobs = JobStore(runtime.settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            stack.push_async_callback(jobs.database.close)
            for upstream in upstreams.values():
                stack.push_async_callback(upstream.close)
            for service in local.values():
                await stack.enter_async_context(service.router.lifespan_context(service))
            if runtime.settings.database_url:
                await stack.enter_async_context(working(runtime, jobs, upstreams))
            yield

    app = base_app("gateway", runtime, lifespan)
    app.state.upstreams, app.state.jobs = upstreams, jobs
    for router in (api.router, jobs_api.router, operations.router):
        app.include_router(router)
    add_page(app)
    add_proxies(app, upstreams)
    add_merged_document(app)
    return app
