"""The route that asks every service."""

import time
from typing import Annotated

from fastapi import APIRouter, Query, Request

from tonearm_gateway.fanout import fan_out, included, rates
from tonearm_gateway.schemas import Analysis
from tonearm_shared.contract import SERVICES
from tonearm_shared.problems import DeadlineExceeded, Unavailable, documented
from tonearm_shared.uploads import AUDIO_PROBLEMS, TAG_FIELDS, audio_body, decode_upload, receive_upload

# A service that hangs is given up before the request's own deadline, so that the others' answers still go out.
SERVICE_SHARE_OF_DEADLINE = 0.9
INCLUDE = f"Any of {', '.join(SERVICES)}, joined by commas. The default is all."

router = APIRouter(tags=["analysis"])


async def analyze_upload(request: Request, names: list[str]) -> Analysis:
    runtime = request.app.state.runtime
    async with receive_upload(request) as upload:
        give_up = time.monotonic() + runtime.settings.deadline_seconds * SERVICE_SHARE_OF_DEADLINE
        async with decode_upload(runtime, upload, rates(names)) as recordings:
            analysis = await fan_out(request.app.state.upstreams, names, recordings, give_up - time.monotonic())
    if len(errors := analysis.errors.values()) == len(names):
        failure = DeadlineExceeded if all(error.status == DeadlineExceeded.status for error in errors) else Unavailable
        raise failure(" ".join(error.detail for error in errors))
    return analysis


@router.post("/v1/analyze", openapi_extra=audio_body(**TAG_FIELDS), responses=documented(*AUDIO_PROBLEMS))
async def analyze(request: Request, include: Annotated[str | None, Query(description=INCLUDE)] = None) -> Analysis:
    """Decode a file once and ask the five services at once. The status is 200 while any of them answered.

    `curl -F audio=@song.mp3 -F artist=Adele http://127.0.0.1:8000/v1/analyze`
    """
    return await analyze_upload(request, included(include))
