"""The route that asks every service, and the routes that answer in other tools' formats."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from tonearm_gateway.exporting import (
    EXPORTED,
    Format,
    GivenClock,
    Location,
    UnlistedFormat,
    UnlistedLocation,
    UnlistedScanFormat,
    export_scanned,
    export_upload,
    is_scan_format,
)
from tonearm_gateway.fanout import fan_out, included
from tonearm_gateway.proxy import Forwarded
from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.contract.registry import ANALYSES, SCAN_ROUTE
from tonearm_shared.problems import documented
from tonearm_shared.uploads import AUDIO_PROBLEMS, TAG_FIELDS, audio_body, receive_upload

INCLUDE = f"Any of {', '.join(ANALYSES)}, joined by commas. The default is all. `events` comes only if it is named."
Include = Annotated[str | None, Query(description=INCLUDE)]

router = APIRouter(tags=["analysis"], responses=documented(*AUDIO_PROBLEMS))


@router.post("/v1/analyze", response_model=Analysis, openapi_extra=audio_body(**TAG_FIELDS))
async def analyze(
    request: Request, include: Include = None, format: UnlistedFormat = "json", location: UnlistedLocation = ""
) -> Analysis | Response:
    """Decode a file once and ask every service at once. The status is 200 while any of them answered.

    `curl -F audio=@song.mp3 -F artist=Adele http://127.0.0.1:8000/v1/analyze`

    With `?format=`, it answers as `/v1/export` does.
    """
    if format != "json":
        return await export_upload(request, included(include), format, location)
    async with receive_upload(request) as upload:
        return await fan_out(request, upload, included(include))


@router.post("/v1/export", response_class=Response, openapi_extra=audio_body(**TAG_FIELDS), responses=EXPORTED)
async def export(
    request: Request, format: Format, clock: GivenClock, include: Include = None, location: Location = ""
) -> Response:
    """A file's analysis in another tool's format, or its cue sheet. Only the services that it needs are asked."""
    if is_scan_format(format):
        return await export_scanned(request, format, location, clock, long=False)
    return await export_upload(request, included(include), format, location)


@router.post("/v1/segments", response_model=None, include_in_schema=False)
async def segments(request: Request, format: UnlistedFormat = "json", location: UnlistedLocation = "") -> Response:
    if format == "json":
        return Forwarded(await request.app.state.upstreams["segments"].forward(request))
    return await export_upload(request, ["segments"], format, location)


@router.post("/v1/features", response_model=None, include_in_schema=False)
async def features(request: Request, format: Literal["json", "audio-features"] = "json") -> Response:
    if format == "json":
        return Forwarded(await request.app.state.upstreams["genre"].forward(request))
    return await export_upload(request, list(ANALYSES), format, "")


@router.post(SCAN_ROUTE, response_model=None, include_in_schema=False)
async def scan(
    request: Request, clock: GivenClock, format: UnlistedScanFormat = "json", location: UnlistedLocation = ""
) -> Response:
    if format == "json":
        return Forwarded(await request.app.state.upstreams["identify"].forward(request))
    return await export_scanned(request, format, location, clock, long=True)
