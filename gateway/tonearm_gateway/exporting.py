"""Replies in other tools' formats."""

from typing import Annotated, Any, Literal

from fastapi import Query, Request, Response

from tonearm_gateway.fanout import fan_out
from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.exports import FORMATS, FormatName, check_included, export
from tonearm_shared.uploads import receive_upload

MAX_PATH_CHARACTERS = 4096
FORMAT = "The other tool's format."
LOCATION = "For a DJ program: the audio file's full path on the DJ's computer. The default is the upload's file name."
# A generated client reads a reply in the first way that is listed, and bytes suit every format.
BYTES = {"schema": {"type": "string", "format": "binary"}}
MEDIA_TYPES = ["application/octet-stream", *(kind.media_type for kind in FORMATS.values())]
EXPORTED: dict[int | str, dict[str, Any]] = {200: {"content": dict.fromkeys(MEDIA_TYPES, BYTES)}}

Format = Annotated[FormatName, Query(description=FORMAT)]
Location = Annotated[str, Query(description=LOCATION, max_length=MAX_PATH_CHARACTERS)]
# A route that answers in JSON takes these too. Listed there, they would promise a typed reply that does not come.
UnlistedFormat = Annotated[Literal["json", FormatName], Query(include_in_schema=False)]
UnlistedLocation = Annotated[str, Query(include_in_schema=False, max_length=MAX_PATH_CHARACTERS)]


async def exported(request: Request, analysis: Analysis, name: FormatName, location: str) -> Response:
    text = await request.app.state.runtime.workers.run(export, analysis, name, location)
    return Response(text, media_type=FORMATS[name].media_type)


async def export_upload(request: Request, names: list[str], name: FormatName, location: str) -> Response:
    check_included(name, names)
    async with receive_upload(request) as upload:
        answers = await fan_out(request, upload, [each for each in names if each in FORMATS[name].answers])
    return await exported(request, answers, name, location or upload.name)
