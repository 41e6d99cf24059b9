"""What a job does."""

import tempfile
from collections.abc import Callable

from pydantic import BaseModel

from tonearm_gateway.fanout import ask, included, joined, rates
from tonearm_gateway.jobs.claim import Claim
from tonearm_gateway.upstream import Upstreams
from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.contract.registry import by_service
from tonearm_shared.problems import Unavailable
from tonearm_shared.runtime import Runtime
from tonearm_shared.uploads import Upload, decode_upload
from tonearm_shared.workers import progress_to

DECODING_SHARE = 0.4
MAX_POSTPONEMENTS = 5  # for a service that is away, after which the job ends with what it has


async def perform(runtime: Runtime, upstreams: Upstreams, claim: Claim) -> BaseModel:
    """The result, or a problem. Asks one service after another, so that a long job leaves threads for requests."""
    names = ["scan"] if claim.job.kind == "scan" else included(claim.job.fields.get("include"))
    services, parts = by_service(names), []

    def step(start: float, share: float) -> Callable[[float], None]:
        claim.progress = start
        return lambda fraction: setattr(claim, "progress", start + share * min(fraction, 0.99))

    with tempfile.TemporaryFile() as file, progress_to(step(0, DECODING_SHARE)):
        await claim.copy_audio(file)
        async with decode_upload(runtime, Upload(file, claim.job.fields), rates(names), long=True) as recordings:
            share = (1 - DECODING_SHARE) / len(services)
            for done, (service, wanted) in enumerate(services.items()):
                with progress_to(step(DECODING_SHARE + done * share, share)):
                    part = await ask(upstreams, service, wanted, recordings, runtime.settings.job_deadline_seconds)
                away = any(problem.code == Unavailable.code for problem in part.errors.values())
                if away and service in upstreams and claim.entry.attempts < MAX_POSTPONEMENTS:
                    raise Unavailable(f"The {service} service is away.")
                parts.append(part)
    answers = joined(parts, names)
    if len(answers.errors) == len(names):
        return answers.errors[names[0]]
    return answers.scan or Analysis(**dict(answers))
