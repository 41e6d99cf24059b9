"""The gateway's app."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, aclosing, asynccontextmanager

from fastapi import FastAPI

from tonearm_gateway import api, operations
from tonearm_gateway.documentation import add_joined_document
from tonearm_gateway.proxy import add_proxies
from tonearm_gateway.upstream import LocalUpstream, Upstreams
from tonearm_shared.http.app import base_app
from tonearm_shared.runtime import Runtime


def create_gateway(runtime: Runtime, local: Mapping[str, FastAPI], *, public: bool = True) -> FastAPI:
    """`local` holds the services that run in this process. The others are reached at their `TONEARM_*_URL`.

    A command's own gateway is not `public`: it has no jobs and no page, and starts sooner.
    """
    upstreams = Upstreams({name: LocalUpstream(app) for name, app in local.items()})
    parts: list[AbstractAsyncContextManager[object]] = []  # that run beside the services

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            services = [service.router.lifespan_context(service) for service in local.values()]
            await asyncio.gather(*map(stack.enter_async_context, services))
            for part in parts:
                await stack.enter_async_context(part)
            yield

    app = base_app("gateway", runtime, lifespan)
    app.state.upstreams, app.state.jobs = upstreams, None
    for name in [name for name in runtime.settings.service_urls if name not in local]:
        from tonearm_gateway.remote import RemoteUpstream

        upstreams[name] = remote = RemoteUpstream(name, runtime.settings)
        parts.append(aclosing(remote))
    for router in (api.router, operations.router):
        app.include_router(router)
    if public:
        from tonearm_gateway.jobs.setup import add_jobs
        from tonearm_gateway.page import add_page

        parts.append(add_jobs(app))
        add_page(app)
    if public or "library" in upstreams:
        from tonearm_gateway import spotify, tracks

        app.include_router(tracks.router)
        app.add_middleware(spotify.SpotifyErrors)
    add_proxies(app, upstreams)
    add_joined_document(app)
    return app
