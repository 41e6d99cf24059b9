"""Enrolling, finding, changing and deleting songs."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from tonearm_identify import enrolling
from tonearm_identify.catalog import editing, songs, tables
from tonearm_identify.catalog.search import find
from tonearm_identify.catalog.tables import HAS_AUDIO
from tonearm_identify.routes.parameters import Audio, Engine, Id, OpenCatalog, Searching
from tonearm_shared.contract.catalog import Enrolment, Page, Song, SongChange, SongMerge, SongSplit
from tonearm_shared.http.pages import next_page
from tonearm_shared.problems import Conflict, InvalidInput, NotFound, documented
from tonearm_shared.uploads import AUDIO_PROBLEMS, TAG_FIELDS, audio_body

router = APIRouter(prefix="/v1/songs", tags=["catalog"])
KNOWN = {"model": Enrolment, "description": "That recording is there already, under this song."}


@router.post(
    "",
    status_code=HTTPStatus.CREATED,
    openapi_extra=audio_body(**TAG_FIELDS),
    responses={200: KNOWN, **documented(*AUDIO_PROBLEMS)},
)
async def enrol_song(audio: Audio, engine: Engine, response: Response) -> Enrolment:
    """Enrol a recording. It joins the song that it sounds the same as, whatever its title, or is a song of its own."""
    song = await enrolling.enrol(engine, audio)
    response.status_code = HTTPStatus.OK if song.outcome == "known" else HTTPStatus.CREATED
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
    """Search titles, artists and the films that songs are in, whatever their case, accents and punctuation."""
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
    """Correct a song's names or details. One with audio then gains the films of its new names."""
    async with catalog.writing() as connection:
        await editing.change_song(connection, song_id, change)
        return await songs.read_song(connection, song_id)


@router.post("/{song_id}/split", responses=documented(NotFound, InvalidInput))
async def split_song(song_id: Id, split: SongSplit, engine: Engine) -> Page[Song]:
    """Make several songs of one that holds different music. The old song comes first, then the new."""
    by_hand = split.recordings or split.movies
    groups = [split.recordings] if by_hand else (await enrolling.different_sounds(engine, song_id))[1:]
    async with engine.catalog.writing() as connection:
        ids = await editing.split_song(connection, song_id, split, groups)
        return Page(items=await songs.read_songs(connection, ids), next=None)


@router.post("/{song_id}/merge", responses=documented(NotFound, InvalidInput))
async def merge_songs(song_id: Id, merge: SongMerge, catalog: OpenCatalog) -> Song:
    """Make other songs part of this one, which keeps its names."""
    async with catalog.writing() as connection:
        await editing.merge_songs(connection, song_id, merge.songs)
        return await songs.read_song(connection, song_id)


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
