"""The library's routes that take audio: the gateway asks the services, and hands the library their answers."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from tonearm_gateway.fanout import fan_out
from tonearm_gateway.operations import probe
from tonearm_gateway.proxy import call_service
from tonearm_gateway.upstream import Upstreams
from tonearm_shared.audio.parts import Part
from tonearm_shared.contract.analysis import Analysis, Answers
from tonearm_shared.contract.catalog import Page
from tonearm_shared.contract.tracks import (
    SIMILAR_ROUTE,
    STORE_ROUTE,
    Similar,
    Submission,
    Track,
    WholeTrack,
    models_of,
    outdated,
)
from tonearm_shared.models.cards import Card
from tonearm_shared.problems import Conflict, Problem, documented
from tonearm_shared.uploads import AUDIO_PROBLEMS, TAG_FIELDS, Upload, audio_body, receive_upload

NAME_FIELDS = {
    **TAG_FIELDS,
    "album": "Takes the place of the album tag.",
    "isrc": "Takes the place of the ISRC tag.",
    "spotify_id": "The track's id, URI or link at Spotify.",
}
BODY = audio_body(
    path="Where the file is, for playlists.",
    **NAME_FIELDS,
    analysis="An earlier answer of /v1/analyze for this file. What is current in it is not worked out again.",
)
KNOWN = {"model": WholeTrack, "description": "That file is there already."}

router = APIRouter(tags=["library"], responses=documented(*AUDIO_PROBLEMS, Conflict))


def submitted(upload: Upload) -> tuple[Submission, Analysis | None]:
    """Checked before the work."""
    fields = {name: text for name, text in upload.fields.items() if text}
    change = {name: fields[name] for name in NAME_FIELDS if name in fields}
    try:
        earlier = Analysis.model_validate_json(fields["analysis"]) if "analysis" in fields else None
        return Submission.model_validate({"change": change, "path": fields.get("path")}), earlier
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None


async def new_answers(
    request: Request, upload: Upload, track: Track | None, earlier: Analysis | None
) -> Answers | None:
    """Those that the track lacks, or has from a model that is no longer served."""
    upstreams: Upstreams = request.app.state.upstreams
    # A service that is away seems to have no models, so it is asked, and the track keeps its problem.
    cards: dict[str, list[Card]] = {name: [] for name in upstreams}
    if track or earlier:
        outcomes = await probe({name: upstream.cards for name, upstream in upstreams.items()})
        cards |= {name: found for name, found in outcomes.items() if not isinstance(found, Problem)}
    if not (wanted := outdated(track.models if track else {}, cards)):
        return None
    offered = {name: answer for name in wanted if (answer := getattr(earlier, name, None))}
    missing = outdated({name: models_of(answer) for name, answer in offered.items()}, cards)
    reused = {name: answer for name, answer in offered.items() if name not in missing}
    names = {name: text for name in TAG_FIELDS if track and (text := getattr(track, name))}
    upload = Upload(upload.file, names | {name: text for name, text in upload.fields.items() if text})
    answers = await fan_out(request, upload, [name for name in wanted if name not in reused] or wanted)
    return answers.model_copy(update=reused)


@router.post("/v1/tracks", status_code=201, response_model=WholeTrack, openapi_extra=BODY, responses={200: KNOWN})
async def add_track(request: Request) -> Response:
    """Analyse a file and keep the answer. For a file that is there, only what a new model changes is analysed again.

    `curl -F audio=@song.mp3 -F path=/music/song.mp3 http://127.0.0.1:8000/v1/tracks`
    """
    async with receive_upload(request) as upload:
        submission, earlier = submitted(upload)
        sha256 = await request.app.state.runtime.workers.run(Part.whole(upload.file).sha256)
        found = await call_service(request, "library", "GET", "/v1/tracks", params={"sha256": sha256})
        track = next(iter(Page[Track].model_validate_json(bytes(found.body)).items), None)
        earlier = earlier if earlier and earlier.audio.sha256 == sha256 else None
        submission.answers = await new_answers(request, upload, track, earlier)
    return await call_service(request, "library", "PUT", STORE_ROUTE.format(sha256=sha256), submission)


@router.post("/v1/similar", response_model=Similar, openapi_extra=audio_body())
async def find_similar(
    request: Request, mix: Annotated[bool, Query(description="Only tracks whose key and tempo mix with it.")] = False
) -> Response:
    """The tracks that sound most like a file, which is not stored. It takes all that `/v1/tracks/{id}/similar` does."""
    async with receive_upload(request) as upload:
        answers = await fan_out(request, upload, ["embedding", "signature", *(["segments"] if mix else [])])
    return await call_service(
        request, "library", "POST", SIMILAR_ROUTE, answers, params=request.query_params.multi_items()
    )
