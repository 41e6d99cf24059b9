"""One decoded recording to several services."""

import asyncio
from collections.abc import Iterable, Mapping

from pydantic import ValidationError

from tonearm_gateway.upstream import Upstream, Upstreams
from tonearm_shared.audio import envelope
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.contract.common import AudioInfo
from tonearm_shared.contract.registry import SERVICES
from tonearm_shared.problems import DeadlineExceeded, InvalidInput, Problem, ProblemBody, Unavailable

Answer = dict[str, object]
SLOWEST = "segments"


def included(include: str | None) -> list[str]:
    """The services named in `include`, or all. The slowest is first, so that the others run beside it."""
    names = {name.strip() for name in (include or "").split(",")} - {""} or set(SERVICES)
    if unknown := sorted(names - set(SERVICES)):
        raise InvalidInput(f"`include` names {unknown[0]!r}; choose from {', '.join(SERVICES)}.")
    return sorted((name for name in SERVICES if name in names), key=lambda name: name != SLOWEST)


def rates(names: Iterable[str]) -> set[int]:
    return {SERVICES[name].rate for name in names}


async def ask(upstream: Upstream, route: str, recording: Recording, seconds: float) -> Answer | ProblemBody:
    try:
        async with asyncio.timeout(seconds):
            headers = {"content-type": envelope.MEDIA_TYPE}
            with envelope.lending(recording):
                response = await upstream.request("POST", route, headers, lambda: envelope.pack(recording))
        return response.json() if response.is_success else ProblemBody.model_validate_json(response.content)
    except TimeoutError:
        return DeadlineExceeded(f"The {upstream.name} service did not answer in time.").body()
    except (ValidationError, ValueError):
        return Unavailable(f"The {upstream.name} service's address answers, but not as Tonearm does.").body()
    except Problem as problem:
        return problem.body()


def assemble(audio: AudioInfo, outcomes: Mapping[str, Answer | ProblemBody]) -> Analysis:
    errors = {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, ProblemBody)}
    answers = {name: outcome for name, outcome in outcomes.items() if name not in errors}
    return Analysis.model_validate({"audio": audio, "errors": errors, **answers})


async def fan_out(upstreams: Upstreams, names: list[str], recordings: dict[int, Recording], seconds: float) -> Analysis:
    calls = [ask(upstreams[name], SERVICES[name].route, recordings[SERVICES[name].rate], seconds) for name in names]
    outcomes = dict(zip(names, await asyncio.gather(*calls), strict=True))
    return assemble(next(iter(recordings.values())).info, outcomes)
