"""What a job does."""

import tempfile
from collections.abc import Callable

from tonearm_gateway.fanout import Answer, ask, assemble, included, rates
from tonearm_gateway.jobs.claim import Claim
from tonearm_gateway.upstream import Upstreams
from tonearm_shared.contract.registry import SCAN_ROUTE, SERVICES
from tonearm_shared.problems import ProblemBody, Unavailable
from tonearm_shared.runtime import Runtime
from tonearm_shared.uploads import Upload, decode_upload
from tonearm_shared.workers import progress_to

DECODING_SHARE = 0.4
MAX_POSTPONEMENTS = 5  # for a service that is away, after which the job ends with what it has


async def perform(runtime: Runtime, upstreams: Upstreams, claim: Claim) -> Answer | ProblemBody:
    """Asks one service after another, so that a long job leaves threads for direct requests."""
    scan = claim.job.kind == "scan"
    names = ["identify"] if scan else included(claim.job.fields.get("include"))

    def step(start: float, share: float) -> Callable[[float], None]:
        claim.progress = start
        return lambda fraction: setattr(claim, "progress", start + share * min(fraction, 0.99))

    outcomes = {}
    with tempfile.TemporaryFile() as file, progress_to(step(0, DECODING_SHARE)):
        await claim.copy_audio(file)
        async with decode_upload(runtime, Upload(file, claim.job.fields), rates(names), long=True) as recordings:
            share = (1 - DECODING_SHARE) / len(names)
            for done, name in enumerate(names):
                route, recording = SCAN_ROUTE if scan else SERVICES[name].route, recordings[SERVICES[name].rate]
                with progress_to(step(DECODING_SHARE + done * share, share)):
                    outcome = await ask(upstreams[name], route, recording, runtime.settings.job_deadline_seconds)
                away = isinstance(outcome, ProblemBody) and outcome.code == Unavailable.code
                if away and upstreams[name].configured and claim.entry.attempts < MAX_POSTPONEMENTS:
                    raise Unavailable(f"The {name} service is away.")
                outcomes[name] = outcome
    if scan or all(isinstance(outcome, ProblemBody) for outcome in outcomes.values()):
        return outcomes[names[0]]
    return assemble(recording.info, outcomes).model_dump(mode="json")
