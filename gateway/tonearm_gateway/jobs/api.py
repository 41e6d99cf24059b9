"""The job routes."""

from typing import Annotated, get_args
from uuid import UUID

from fastapi import APIRouter, Header, Request, Response

from tonearm_gateway.api import INCLUDE
from tonearm_gateway.fanout import included
from tonearm_shared.contract.jobs import Job, JobCreated, Kind
from tonearm_shared.problems import Conflict, InvalidInput, documented
from tonearm_shared.uploads import AUDIO_PROBLEMS, TAG_FIELDS, audio_body, check_upload, receive_upload

FIELDS = {**TAG_FIELDS, "include": INCLUDE}
KEY = Header(max_length=255, description="A repeat with the same key and content gives the same job.")
BODY = audio_body(kind="`analyze` (the default) or `scan`.", **FIELDS)

router = APIRouter(prefix="/v1/jobs", tags=["jobs"])


@router.post("", status_code=202, openapi_extra=BODY, responses=documented(*AUDIO_PROBLEMS, Conflict))
async def create_job(
    request: Request, response: Response, idempotency_key: Annotated[str | None, KEY] = None
) -> JobCreated:
    """Analyse or scan up to four hours in the background. Once accepted, a job survives a crash of the server.

    `curl -F audio=@film.mkv -F kind=scan http://127.0.0.1:8000/v1/jobs`
    """
    async with receive_upload(request) as upload:
        if (kind := upload.fields.get("kind") or "analyze") not in get_args(Kind):
            raise InvalidInput("`kind` is `analyze` or `scan`.")
        fields = {name: upload.fields[name] for name in FIELDS if upload.fields.get(name)}
        included(fields.get("include"))
        await check_upload(request.app.state.runtime, upload)
        caller = request.state.caller
        job_id = await request.app.state.jobs.create(caller, idempotency_key or None, kind, fields, upload.file)
    response.headers["Location"] = f"/v1/jobs/{job_id}"
    return JobCreated(id=job_id)


@router.get("/{job_id}")
async def read_job(request: Request, job_id: UUID) -> Job:
    """A job's status and progress, and in the end its result or error. Only the key that made it can see it."""
    return await request.app.state.jobs.get(request.state.caller, job_id)


@router.delete("/{job_id}", status_code=204)
async def delete_job(request: Request, job_id: UUID) -> None:
    """Cancel a job, and remove its audio and result."""
    await request.app.state.jobs.delete(request.state.caller, job_id)
