"""The loop that takes jobs from the queue and sees each to its end."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

import structlog

from tonearm_gateway.jobs.claim import Claim
from tonearm_gateway.jobs.store import JobStore
from tonearm_gateway.jobs.work import MAX_POSTPONEMENTS, perform
from tonearm_gateway.upstream import Upstreams
from tonearm_shared.audio.decoder_pool import DecoderKilled
from tonearm_shared.http.errors import as_problem
from tonearm_shared.problems import Problem, Unavailable
from tonearm_shared.runtime import Runtime

MAX_ATTEMPTS = 3
POLL_SECONDS = 1
HEARTBEAT_SECONDS = 0.5
POSTPONE_SECONDS = 5
SWEEP_SECONDS = 60
GIVE_BACK_SECONDS = 5


class WorkerKilled(Problem):
    """Each worker that took the job died."""

    code = "worker_killed"


async def see_through(runtime: Runtime, upstreams: Upstreams, claim: Claim) -> None:
    if claim.job.attempts > MAX_ATTEMPTS:
        cause = f"The worker died {MAX_ATTEMPTS} times while it had this job, perhaps for lack of memory."
        return await claim.finish(WorkerKilled(cause).body())
    work = asyncio.create_task(perform(runtime, upstreams, claim))
    try:
        while not (await asyncio.wait([work], timeout=HEARTBEAT_SECONDS))[0]:
            with suppress(Unavailable):  # the database may be back before the work is done
                if not await claim.heartbeat():
                    return None
    except asyncio.CancelledError:  # the server is stopping: let another take the job at once
        with suppress(Problem, TimeoutError):
            await asyncio.wait_for(claim.give_back(0), GIVE_BACK_SECONDS)
        raise
    finally:
        work.cancel()
    try:
        outcome = work.result()
    except Unavailable as error:
        if isinstance(error, DecoderKilled) and claim.entry.attempts >= MAX_POSTPONEMENTS:
            return await claim.finish(error.body())  # it is this file that takes the memory
        return await claim.give_back(POSTPONE_SECONDS * 2 ** min(claim.entry.attempts, 4))
    except Exception as error:
        outcome = as_problem(error).body()
    return await claim.finish(outcome)


async def take_jobs(runtime: Runtime, store: JobStore, upstreams: Upstreams) -> None:
    store.added.clear()
    while claim := await Claim.next(store):
        with structlog.contextvars.bound_contextvars(request_id=claim.job.request_id, job=str(claim.job.id)):
            structlog.get_logger().info("job started", attempt=claim.job.attempts)
            await see_through(runtime, upstreams, claim)
            structlog.get_logger().info("job left")


async def repeat(step: Callable[[], Awaitable[None]], seconds: float, wake: asyncio.Event) -> None:
    while True:
        try:
            await step()
        except Unavailable:
            pass  # already logged, and over when the database is back
        except Exception:
            structlog.get_logger().exception("the job queue failed, and is tried again")
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await wake.wait()


@asynccontextmanager
async def working(runtime: Runtime, store: JobStore, upstreams: Upstreams) -> AsyncIterator[None]:
    count = runtime.settings.job_workers
    loops = [repeat(lambda: take_jobs(runtime, store, upstreams), POLL_SECONDS, store.added) for _ in range(count)]
    if count:
        loops.append(repeat(store.delete_expired, SWEEP_SECONDS, asyncio.Event()))
    tasks = [asyncio.create_task(loop) for loop in loops]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
