"""Enrolling, finding, changing and deleting songs."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from tonearm_identify.catalog import renaming, songs, tables
from tonearm_identify.catalog.importing import HAS_AUDIO
from tonearm_identify.catalog.search import find
from tonearm_identify.routes.parameters import Audio, Engine, Id, OpenCatalog, Searching, next_page
from tonearm_shared.contract.catalog import Page, Song, SongChange
from tonearm_shared.problems import Conflict, NotFound, documented
from tonearm_shared.uploads import AUDIO_PROBLEMS, TAG_FIELDS, audio_body

router = APIRouter(prefix="/v1/songs", tags=["catalog"])
KNOWN = {"model": Song, "description": "That recording is there already, under this song."}


@router.post(
    "",
    status_code=HTTPStatus.CREATED,
    openapi_extra=audio_body(**TAG_FIELDS),
    responses={200: KNOWN, **documented(*AUDIO_PROBLEMS)},
)
async def enrol_song(audio: Audio, engine: Engine, response: Response) -> Song:
    """Enrol a recording. It joins the song of that title whose credits name its artist, or makes a new one."""
    song, is_new = await engine.enrol(audio)
    response.status_code = HTTPStatus.CREATED if is_new else HTTPStatus.OK
    response.headers["Location"] = f"{router.prefix}/{song.id}"
    return song


@router.get("")
async def search_songs(
    request: Request,
    search: Searching,
    catalog: OpenCatalog,
    enrolled: Annotated[bool | None, Query(description="Only songs with audio, or only those without.")] = None,
    sha256: Annotated[str | None, Query(pattern="^[0-9a-f]{64}$", description="Only the song of this file.")] = None,
) -> Page[Song]:
    """Search titles and artists, whatever their case, accents and punctuation."""
    conditions = [] if enrolled is None else [HAS_AUDIO if enrolled else ~HAS_AUDIO]
    if sha256:
        conditions.append(HAS_AUDIO.where(tables.recordings.c.sha256 == sha256))
    async with catalog.reading() as connection:
        ids, cursor = await find(connection, tables.songs, search, *conditions)
        return Page(items=await songs.read_songs(connection, ids), next=next_page(request, cursor))


@router.get("/{song_id}", responses=documented(NotFound))
async def read_song(song_id: Id, catalog: OpenCatalog) -> Song:
    """A song with its recordings and films."""
    async with catalog.reading() as connection:
        return await songs.read_song(connection, song_id)


@router.patch("/{song_id}", responses=documented(NotFound, Conflict))
async def change_song(song_id: Id, change: SongChange, catalog: OpenCatalog) -> Song:
    """Correct a song's title or artist. One with audio then gains the films of its new names."""
    async with catalog.writing() as connection:
        return await renaming.change_song(connection, song_id, change)


@router.delete("/{song_id}", status_code=HTTPStatus.NO_CONTENT, responses=documented(NotFound))
async def delete_song(song_id: Id, catalog: OpenCatalog) -> None:
    """Delete a song with its fingerprints. Its films stay."""
    async with catalog.writing() as connection:
        await songs.delete_song(connection, song_id)


@router.delete(
    "/{song_id}/recordings/{recording_id}", status_code=HTTPStatus.NO_CONTENT, responses=documented(NotFound)
)
async def delete_recording(song_id: Id, recording_id: Id, catalog: OpenCatalog) -> None:
    """Delete one recording's fingerprint, and keep the song."""
    async with catalog.writing() as connection:
        await songs.delete_recording(connection, song_id, recording_id)
