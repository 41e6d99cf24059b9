"""The gateway's app."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager

from fastapi import FastAPI

from tonearm_gateway import api, operations
from tonearm_gateway.documentation import add_joined_document
from tonearm_gateway.jobs import api as jobs_api
from tonearm_gateway.jobs.store import JobStore
from tonearm_gateway.jobs.worker import working
from tonearm_gateway.page import add_page
from tonearm_gateway.proxy import add_proxies
from tonearm_gateway.remote import RemoteUpstream
from tonearm_gateway.upstream import LocalUpstream, Upstreams
from tonearm_shared.http.app import base_app
from tonearm_shared.runtime import Runtime


def create_gateway(runtime: Runtime, local: Mapping[str, FastAPI]) -> FastAPI:
    """`local` holds the services that run in this process. The others are reached at their `TONEARM_*_URL`."""
    remote = {
        name: RemoteUpstream(name, runtime.settings) for name in runtime.settings.service_urls if name not in local
    }
    upstreams = Upstreams({name: LocalUpstream(app) for name, app in local.items()})
    upstreams.update(remote)
    jobs = JobStore(runtime.settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            stack.push_async_callback(jobs.database.close)
            for upstream in remote.values():
                stack.push_async_callback(upstream.close)
            starting = [stack.enter_async_context(app.router.lifespan_context(app)) for app in local.values()]
            await asyncio.gather(*starting)
            if runtime.settings.database_url:
                await stack.enter_async_context(working(runtime, jobs, upstreams))
            yield

    app = base_app("gateway", runtime, lifespan)
    app.state.upstreams, app.state.jobs = upstreams, jobs
    for router in (api.router, jobs_api.router, operations.router):
        app.include_router(router)
    add_page(app)
    add_proxies(app, upstreams)
    add_joined_document(app)
    return app
