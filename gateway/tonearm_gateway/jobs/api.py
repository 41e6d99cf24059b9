"""The job routes."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, get_args
from uuid import UUID

from fastapi import APIRouter, Header, Query, Request, Response

from tonearm_gateway.api import INCLUDE
from tonearm_gateway.exporting import (
    EXPORTED,
    Format,
    GivenClock,
    Location,
    UnlistedJobFormat,
    UnlistedLocation,
    exported,
    exported_scan,
    is_scan_format,
    with_current_songs,
)
from tonearm_gateway.fanout import included
from tonearm_gateway.jobs.store import JobStore
from tonearm_gateway.jobs.tables import NAME
from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.contract.catalog import Page
from tonearm_shared.contract.jobs import Job, JobCreated, JobSummary, Kind
from tonearm_shared.http.pages import PAGE_ITEMS, Limit, next_page
from tonearm_shared.problems import Conflict, InvalidInput, documented
from tonearm_shared.tables.cells import clean_text
from tonearm_shared.uploads import AUDIO_PROBLEMS, TAG_FIELDS, audio_body, check_upload, receive_upload

FIELDS = {**TAG_FIELDS, "include": INCLUDE}
KEY = Header(max_length=255, description="A repeat with the same key and content gives the same job.")
BODY = audio_body(kind="`analyze` (the default) or `scan`.", **FIELDS)
MAX_NAME_CHARACTERS = 255
# When the last job of a page was made, in microseconds, and its id. So it holds after that job is deleted.
CURSOR = r"^[0-9]{1,17}-[0-9a-f]{32}$"
EPOCH, MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)

router = APIRouter(prefix="/v1/jobs", tags=["jobs"])


def store_of(request: Request) -> JobStore:
    store: JobStore = request.app.state.jobs
    return store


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
        if name := clean_text(upload.name)[-MAX_NAME_CHARACTERS:]:
            fields[NAME] = name
        await check_upload(request.app.state.runtime, upload)
        caller = request.state.caller
        job_id = await store_of(request).create(caller, idempotency_key or None, kind, fields, upload.file)
    response.headers["Location"] = f"/v1/jobs/{job_id}"
    return JobCreated(id=job_id)


@router.get("")
async def list_jobs(
    request: Request,
    kind: Kind | None = None,
    ids: Annotated[list[UUID] | None, Query(alias="id", description="Only these. Repeat it for several.")] = None,
    cursor: Annotated[str | None, Query(pattern=CURSOR, description="As given in `next`.")] = None,
    limit: Limit = PAGE_ITEMS,
) -> Page[JobSummary]:
    """This key's jobs, newest first and without their results.

    Without keys, only a job's id shows that it is the caller's, so only the jobs that `id` names are listed.
    """
    caller = request.state.caller
    microseconds, _, last_id = (cursor or "").partition("-")
    before = (EPOCH + int(microseconds) * MICROSECOND, UUID(last_id)) if cursor else None
    found = await store_of(request).newest(caller, kind, ids if caller else ids or [], before, limit + 1)
    if len(found) <= limit:
        return Page(items=found, next=None)
    last = found[limit - 1]
    cursor = f"{(last.created - EPOCH) // MICROSECOND}-{last.id.hex}"
    return Page(items=found[:limit], next=next_page(request, cursor))


@router.get("/{job_id}", response_model=Job)
async def read_job(
    request: Request,
    job_id: UUID,
    clock: GivenClock,
    format: UnlistedJobFormat = "json",
    location: UnlistedLocation = "",
) -> Job | Response:
    """A job's status and progress, and in the end its result or error. Only the key that made it can see it."""
    if format != "json":
        return await export_job(request, job_id, format, clock, location)
    return await store_of(request).get(request.state.caller, job_id)


@router.get("/{job_id}/export", response_class=Response, responses=EXPORTED | documented(Conflict))
async def export_job(
    request: Request, job_id: UUID, format: Format, clock: GivenClock, location: Location = ""
) -> Response:
    """A finished job's result in another tool's format."""
    job = await store_of(request).get(request.state.caller, job_id)
    if job.result is None:
        raise Conflict(f"The job is {job.status}, so it has no result to export.")
    location = location or job.name or ""
    if is_scan_format(format):
        if isinstance(job.result, Analysis):
            raise InvalidInput(f"The {format} format is made from a scan. Make a job whose `kind` is `scan`.")
        return await exported_scan(request, await with_current_songs(request, job.result), format, location, clock)
    if not isinstance(job.result, Analysis):
        raise InvalidInput(f"The {format} format is made from an analysis, and this job is a scan.")
    return await exported(request, job.result, format, location)


@router.delete("/{job_id}", status_code=204)
async def delete_job(request: Request, job_id: UUID) -> None:
    """Cancel a job, and remove its audio and result."""
    await store_of(request).delete(request.state.caller, job_id)
