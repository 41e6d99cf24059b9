"""Reading, changing and deleting a track. Its audio comes through the gateway, which asks every service."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query, Response
from starlette.convertors import StringConvertor, register_url_convertor

from tonearm_library import editing, saving
from tonearm_library.reading import read_whole
from tonearm_library.routes.parameters import Engine, Id
from tonearm_library.spotify import linking
from tonearm_shared.contract.tracks import (
    SHA256,
    STORE_ROUTE,
    FilePath,
    Linked,
    Place,
    Submission,
    TrackChange,
    WholeTrack,
)
from tonearm_shared.problems import BadRequest, TooLarge, documented
from tonearm_shared.tables import InvalidTable, Table
from tonearm_shared.tables.http import table_body, table_of


class NotAName(StringConvertor):
    """Keeps the routes that have names from being taken for tracks."""

    regex = "(?!(?:count|duplicates|export|link)$)[^/]+"


register_url_convertor("track", NotAName())
ONE_TRACK = "/v1/tracks/{track_id:track}"

router = APIRouter(tags=["library"])


@router.post("/v1/tracks", include_in_schema=False)
async def refuse_audio() -> None:
    raise BadRequest("A track needs every service's answer, so send its audio to the gateway.")


@router.put(STORE_ROUTE, include_in_schema=False)
async def store_track(
    sha256: Annotated[str, Path(pattern=SHA256)], given: Submission, engine: Engine, response: Response
) -> WholeTrack:
    async with engine.store.writing() as connection:
        track_id, is_new = await saving.save(connection, engine.workers, sha256, given)
        response.status_code = HTTPStatus.CREATED if is_new else HTTPStatus.OK
        response.headers["Location"] = f"/v1/tracks/{track_id}"
        return await read_whole(connection, track_id)


@router.post(
    "/v1/tracks/link",
    openapi_extra=table_body(linking.COLUMNS, [linking.EXAMPLE]),
    responses=documented(InvalidTable, TooLarge),
)
async def link_tracks(table: Annotated[Table, Depends(table_of(linking.COLUMNS))], engine: Engine) -> Linked:
    """Give tracks their Spotify ids from an Exportify file: by ISRC, or else by title, artist and length."""
    rows = await engine.workers.run(linking.rows_of, table)
    async with engine.store.writing() as connection:
        return await linking.link(connection, engine.workers, rows)


@router.get(ONE_TRACK)
async def read_track(
    track_id: Id, engine: Engine, events: Annotated[bool, Query(description="With the sound events.")] = False
) -> WholeTrack:
    """A track with its whole analysis."""
    async with engine.store.reading() as connection:
        return await read_whole(connection, track_id, events=events)


@router.patch(ONE_TRACK)
async def change_track(track_id: Id, change: TrackChange, engine: Engine) -> WholeTrack:
    """Correct a track's names, or give it its ISRC or Spotify id. No file is changed."""
    async with engine.store.writing() as connection:
        await editing.update_track(connection, track_id, editing.changed_names(change))
        return await read_whole(connection, track_id)


@router.delete(ONE_TRACK, status_code=HTTPStatus.NO_CONTENT)
async def delete_track(track_id: Id, engine: Engine) -> None:
    """Forget a track and its analysis. No file is deleted."""
    async with engine.store.writing() as connection:
        await editing.delete_track(connection, track_id)


@router.post("/v1/tracks/{track_id}/paths", status_code=HTTPStatus.NO_CONTENT)
async def add_track_path(track_id: Id, place: Place, engine: Engine) -> None:
    """Say that a path holds this track, as after a file was moved or copied."""
    async with engine.store.writing() as connection:
        await editing.add_path(connection, track_id, place.path)


@router.delete("/v1/tracks/{track_id}/paths", status_code=HTTPStatus.NO_CONTENT)
async def remove_track_path(track_id: Id, path: FilePath, engine: Engine) -> None:
    """Say that a file is gone. A track that loses its last path is kept as `missing`."""
    async with engine.store.writing() as connection:
        await editing.remove_path(connection, track_id, path)
