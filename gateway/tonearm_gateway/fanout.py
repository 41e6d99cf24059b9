"""One decoded recording to several services."""

import asyncio
import time
from collections.abc import Collection, Iterable, Mapping

from fastapi import Request

from tonearm_gateway.upstream import Upstreams
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.analysis import Answers
from tonearm_shared.contract.registry import ANALYSES, ON_REQUEST, SERVICE_OF, SERVICES, by_service
from tonearm_shared.http.errors import as_problem
from tonearm_shared.problems import DeadlineExceeded, InvalidInput, Unavailable
from tonearm_shared.uploads import Upload, decode_upload

# A service that hangs is given up before the request's own deadline, so that the others' answers still go out.
SERVICE_SHARE_OF_DEADLINE = 0.9

Recordings = Mapping[int, Recording]  # by rate


def included(include: str | None) -> list[str]:
    """The answers named in `include`, or all."""
    names = {name.strip() for name in (include or "").split(",")} - {""} or set(ANALYSES)
    if unknown := sorted(names.difference(ANALYSES, ON_REQUEST)):
        raise InvalidInput(f"`include` names {unknown[0]!r}; choose from {', '.join(ANALYSES)}.")
    return [name for name in (*ANALYSES, *ON_REQUEST) if name in names]


def rates(names: Iterable[str]) -> set[int]:
    return {SERVICES[SERVICE_OF[name]].rate for name in names}


async def ask(upstreams: Upstreams, service: str, wanted: list[str], recordings: Recordings, seconds: float) -> Answers:
    """One service's answers, or its problem under each of their names."""
    recording = recordings[SERVICES[service].rate]
    try:
        async with asyncio.timeout(seconds):
            return await upstreams[service].answer(recording, wanted)
    except TimeoutError:
        problem = DeadlineExceeded(f"The {service} service did not answer in time.").body()
    except Exception as error:
        problem = as_problem(error).body()
    return Answers(audio=recording.info, errors=dict.fromkeys(wanted, problem))


def joined(parts: list[Answers], names: Collection[str]) -> Answers:
    found = {name: answer for part in parts for name in names if (answer := getattr(part, name)) is not None}
    errors = {name: problem for part in parts for name, problem in part.errors.items()}
    return Answers(audio=parts[0].audio, errors=errors, **found)


async def fan_out(request: Request, upload: Upload, names: Collection[str], *, long: bool = False) -> Answers:
    """Decode once, and ask all services at once. Raises only if none of them answered."""
    runtime, upstreams = request.app.state.runtime, request.app.state.upstreams
    deadline = runtime.settings.job_deadline_seconds if long else runtime.settings.deadline_seconds
    give_up = time.monotonic() + deadline * SERVICE_SHARE_OF_DEADLINE
    # Those that read the most samples take longest, so they start first and the others run beside them.
    services = sorted(by_service(names).items(), key=lambda item: -SERVICES[item[0]].rate)
    async with decode_upload(runtime, upload, rates(names), long=long) as recordings:
        calls = [ask(upstreams, *service, recordings, give_up - time.monotonic()) for service in services]
        answers = joined(await asyncio.gather(*calls), names)
    if len(errors := answers.errors.values()) == len(names):
        failure = DeadlineExceeded if all(error.status == DeadlineExceeded.status for error in errors) else Unavailable
        raise failure(" ".join(dict.fromkeys(error.detail for error in errors)))
    return answers
