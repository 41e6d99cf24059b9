"""Replies in other tools' formats."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated, Any, Literal

from fastapi import Depends, Query, Request, Response
from typing_extensions import TypeIs

from tonearm_gateway.fanout import fan_out
from tonearm_gateway.proxy import call_service
from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.contract.catalog import SongRef
from tonearm_shared.contract.identify import CueSheet
from tonearm_shared.exports import FORMATS, FormatName, asked_for, check_included, export
from tonearm_shared.exports.scans import SCAN_FORMATS, ScanFormatName, with_clock
from tonearm_shared.exports.timecode import MAX_FRAME_RATE, TIMECODE
from tonearm_shared.problems import Problem
from tonearm_shared.uploads import receive_upload

MAX_PATH_CHARACTERS = 4096
FORMAT = "The other tool's format."
LOCATION = "For a DJ program or a `.cue` file: the audio's path where it is played. The default is the upload's name."
# A generated client reads a reply in the first way that is listed, and bytes suit every format.
BYTES = {"schema": {"type": "string", "format": "binary"}}
MEDIA_TYPES = ["application/octet-stream", *(kind.media_type for kind in FORMATS.values())]
MEDIA_TYPES += (kind.media_type for kind in SCAN_FORMATS.values())
EXPORTED: dict[int | str, dict[str, Any]] = {200: {"content": dict.fromkeys(MEDIA_TYPES, BYTES)}}

AnyFormatName = Literal[FormatName, ScanFormatName]
Format = Annotated[AnyFormatName, Query(description=FORMAT)]
Location = Annotated[str, Query(description=LOCATION, max_length=MAX_PATH_CHARACTERS)]
# A route that answers in JSON takes these too. Listed there, they would promise a typed reply that does not come.
UnlistedFormat = Annotated[Literal["json", FormatName], Query(include_in_schema=False)]
UnlistedScanFormat = Annotated[Literal["json", ScanFormatName], Query(include_in_schema=False)]
UnlistedJobFormat = Annotated[Literal["json", AnyFormatName], Query(include_in_schema=False)]
UnlistedLocation = Annotated[str, Query(include_in_schema=False, max_length=MAX_PATH_CHARACTERS)]


@dataclass(frozen=True)
class Clock:
    timecode: str | None
    frame_rate: float | None


async def given_clock(
    timecode: Annotated[
        str | None, Query(pattern=TIMECODE, description="For a cue sheet, in place of the file's start timecode.")
    ] = None,
    frame_rate: Annotated[
        float | None, Query(ge=1, le=MAX_FRAME_RATE, description="For a cue sheet, in place of the file's own.")
    ] = None,
) -> Clock:
    return Clock(timecode, frame_rate)


GivenClock = Annotated[Clock, Depends(given_clock)]


def is_scan_format(name: AnyFormatName) -> TypeIs[ScanFormatName]:
    return name in SCAN_FORMATS


async def exported(request: Request, analysis: Analysis, name: FormatName, location: str) -> Response:
    text = await request.app.state.runtime.workers.run(export, analysis, name, location)
    return Response(text, media_type=FORMATS[name].media_type)


async def with_current_songs(request: Request, sheet: CueSheet) -> CueSheet:
    """Composers and publishers are mostly filled in after a scan. A song that cannot be read stays as it was then."""
    songs = {cue.song.id: cue.song for cue in sheet.cues}
    for song_id in songs:
        try:
            reply = await call_service(request, "identify", "GET", f"/v1/songs/{song_id}")
        except Problem as problem:
            if problem.body().status != HTTPStatus.NOT_FOUND:
                break  # the catalog is away
        else:
            songs[song_id] = SongRef.model_validate_json(bytes(reply.body))
    return sheet.model_copy(
        update={"cues": [cue.model_copy(update={"song": songs[cue.song.id]}) for cue in sheet.cues]}
    )


async def exported_scan(request: Request, sheet: CueSheet, name: str, location: str, clock: Clock) -> Response:
    kind, sheet = SCAN_FORMATS[name], with_clock(sheet, clock.timecode, clock.frame_rate)
    content = await request.app.state.runtime.workers.run(kind.write, sheet, location)
    headers = {"Content-Disposition": f'attachment; filename="cues{kind.suffix}"'}
    return Response(content, headers=headers, media_type=kind.media_type)


async def export_scanned(request: Request, name: str, location: str, clock: Clock, *, long: bool) -> Response:
    async with receive_upload(request) as upload:
        answers = await fan_out(request, upload, ["scan"], long=long)
    assert answers.scan
    return await exported_scan(request, answers.scan, name, location or upload.name, clock)


async def export_upload(request: Request, names: list[str], name: FormatName, location: str) -> Response:
    check_included(name, names)
    async with receive_upload(request) as upload:
        answers = await fan_out(request, upload, asked_for(name, names))
    return await exported(request, answers, name, location or upload.name)
