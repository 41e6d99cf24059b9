"""What the gateway reports about the services behind it."""

import asyncio
from typing import Any

from fastapi import APIRouter, Request

from tonearm_gateway.upstream import Upstream, Upstreams
from tonearm_shared.models.cards import ModelList
from tonearm_shared.problems import Problem, Unavailable

PROBE_SECONDS = 3

router = APIRouter(tags=["operations"])


async def probe(upstream: Upstream, path: str) -> dict[str, Any] | str:
    """A service's JSON at `path`, or why there is none."""
    try:
        async with asyncio.timeout(PROBE_SECONDS):
            response = await upstream.request("GET", path, patient=False)
        return response.json() if response.is_success else str(response.json().get("detail"))
    except Problem as problem:
        return problem.detail
    except (TimeoutError, ValueError):
        return f"The {upstream.name} service does not answer."


async def probe_all(upstreams: Upstreams, path: str) -> dict[str, dict[str, Any] | str]:
    configured = [upstream for upstream in upstreams.values() if upstream.configured]
    answers = await asyncio.gather(*(probe(upstream, path) for upstream in configured))
    return {upstream.name: answer for upstream, answer in zip(configured, answers, strict=True)}


async def database_fault(request: Request) -> str | None:
    if request.app.state.runtime.settings.database_url is None:
        return None
    try:
        async with asyncio.timeout(PROBE_SECONDS):
            await request.app.state.jobs.database.check()
    except (Problem, TimeoutError):
        return "The database cannot be reached."
    return None


@router.get("/readyz")
async def ready(request: Request) -> dict[str, str]:
    """200 when every service and the database are ready. Otherwise 503, naming those that are not.

    The rest keep answering meanwhile, so give a load balancer `/healthz`.
    """
    answers, fault = await asyncio.gather(probe_all(request.app.state.upstreams, "/readyz"), database_fault(request))
    faults = {name: answer for name, answer in (answers | {"jobs": fault}).items() if isinstance(answer, str)}
    if faults:
        raise Unavailable(" ".join(f"{name}: {detail}" for name, detail in faults.items()))
    return dict.fromkeys(["status", *answers], "ready")


@router.get("/v1/models")
async def models(request: Request) -> ModelList:
    """The card of each model, by service: its method, data, licence, figures and limits."""
    answers = await probe_all(request.app.state.upstreams, "/v1/models")
    return ModelList(models={name: a["models"][name] for name, a in answers.items() if isinstance(a, dict)})
