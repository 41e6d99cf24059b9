"""The route that asks every service, and the routes that answer in other tools' formats."""

import time
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response

from tonearm_gateway.fanout import fan_out, included, rates
from tonearm_gateway.proxy import forward
from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.contract.registry import SERVICES
from tonearm_shared.exports import FORMATS, FormatName, check_included, export
from tonearm_shared.problems import DeadlineExceeded, Unavailable, documented
from tonearm_shared.uploads import AUDIO_PROBLEMS, TAG_FIELDS, audio_body, decode_upload, receive_upload

# A service that hangs is given up before the request's own deadline, so that the others' answers still go out.
SERVICE_SHARE_OF_DEADLINE = 0.9
INCLUDE = f"Any of {', '.join(SERVICES)}, joined by commas. The default is all."
FORMAT = "JAMS, `.lab`, Audacity labels, Rekordbox XML or Spotify's audio-analysis object in place of Tonearm's JSON."
LOCATION = "For `rekordbox`: the audio file's full path on the DJ's computer. The default is the upload's file name."
MAX_PATH_CHARACTERS = 4096
EXPORTED: dict[int | str, dict[str, Any]] = {200: {"content": {kind.media_type: {} for kind in FORMATS.values()}}}

Format = Annotated[Literal["json", FormatName], Query(description=FORMAT)]
Location = Annotated[str, Query(description=LOCATION, max_length=MAX_PATH_CHARACTERS)]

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


async def export_upload(request: Request, names: list[str], name: FormatName, location: str) -> Response:
    check_included(name, names)
    analysis = await analyze_upload(request, [service for service in names if service in FORMATS[name].services])
    location = location or getattr((await request.form())["audio"], "filename", "")
    text = await request.app.state.runtime.workers.run(export, analysis, name, location)
    return Response(text, media_type=FORMATS[name].media_type)


@router.post(
    "/v1/analyze",
    response_model=Analysis,
    openapi_extra=audio_body(**TAG_FIELDS),
    responses=EXPORTED | documented(*AUDIO_PROBLEMS),
)
async def analyze(
    request: Request,
    include: Annotated[str | None, Query(description=INCLUDE)] = None,
    format: Format = "json",
    location: Location = "",
) -> Analysis | Response:
    """Decode a file once and ask the five services at once. The status is 200 while any of them answered.

    `curl -F audio=@song.mp3 -F artist=Adele http://127.0.0.1:8000/v1/analyze`
    """
    if format == "json":
        return await analyze_upload(request, included(include))
    return await export_upload(request, included(include), format, location)


@router.post("/v1/segments", openapi_extra=audio_body(), responses=EXPORTED | documented(*AUDIO_PROBLEMS))
async def segments(request: Request, format: Format = "json", location: Location = "") -> Response:
    """Sections, beats, bars, tempo, key and loudness."""
    if format == "json":
        return await forward(request, request.app.state.upstreams["segments"])
    return await export_upload(request, ["segments"], format, location)
