"""What the gateway reports about the services behind it."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar

from fastapi import APIRouter, Request

from tonearm_shared.models.cards import ModelList
from tonearm_shared.problems import Problem, Unavailable

PROBE_SECONDS = 3
T = TypeVar("T")

router = APIRouter(tags=["operations"])


async def probe(calls: Mapping[str, Callable[[], Awaitable[T]]]) -> dict[str, T | Problem]:
    """Make quick calls at once. Each gives its value, or why there is none."""

    async def attempt(name: str) -> T | Problem:
        try:
            async with asyncio.timeout(PROBE_SECONDS):
                return await calls[name]()
        except Problem as problem:
            return problem
        except TimeoutError:
            return Unavailable(f"It does not answer within {PROBE_SECONDS} s.")

    return dict(zip(calls, await asyncio.gather(*map(attempt, calls)), strict=True))


@router.get("/readyz")
async def ready(request: Request) -> dict[str, str]:
    """200 when every service and the database are ready. Otherwise 503, naming those that are not.

    The rest keep answering meanwhile, so give a load balancer `/healthz`.
    """
    state = request.app.state
    checks = {name: upstream.check for name, upstream in state.upstreams.items()}
    database = {"jobs": state.jobs.database.check} if state.jobs and state.runtime.settings.database_url else {}
    outcomes = await probe(checks | database)
    if faults := [f"{name}: {outcome.detail}" for name, outcome in outcomes.items() if isinstance(outcome, Problem)]:
        raise Unavailable(" ".join(faults))
    return dict.fromkeys(["status", *checks], "ready")


@router.get("/v1/models")
async def models(request: Request) -> ModelList:
    """The card of each model, by service: its method, data, licence, figures and limits."""
    outcomes = await probe({name: upstream.cards for name, upstream in request.app.state.upstreams.items()})
    return ModelList(models={name: cards for name, cards in outcomes.items() if not isinstance(cards, Problem)})
