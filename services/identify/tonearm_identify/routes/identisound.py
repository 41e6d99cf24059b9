"""The three routes of the Identisound mobile app, in the shapes that it expects."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
import soxr
import sqlalchemy as sa
from fastapi import APIRouter, Request
from pydantic import BaseModel, Field, ValidationError

from tonearm_identify.catalog.tables import links, movies, songs
from tonearm_identify.matching.spectrum import RATE
from tonearm_identify.routes.parameters import Engine, OpenCatalog
from tonearm_shared import names
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.catalog import Name
from tonearm_shared.problems import InvalidInput, documented
from tonearm_shared.uploads import Upload, audio_body, receive_upload

APP_RATE = 48_000
FULL_SCALE = 2**15
NO_MATCH = "No Song Found"
FILMS = sa.select(*movies.c["id", "title", "year", "director", "poster_url", "title_key"]).order_by(movies.c.id)

router = APIRouter(tags=["identisound"])


class Identified(BaseModel):
    status: Literal["200"] = "200"
    songName: str = Field(description=f"`{NO_MATCH}` if there is no match.", examples=["Skyfall"])


class SongQuery(BaseModel):
    songName: Name = Field(examples=["eye of the tiger"])


class SongFilms(BaseModel):
    movies: list[list[int | str]] = Field(
        description="Name, year, director and poster.", examples=[[["Rocky III", 1982, "Sylvester Stallone", ""]]]
    )


class NoFilms(BaseModel):
    error: Literal["song with name not found", "No movies associated with song"]


class AllFilms(BaseModel):
    songs: list[list[int | str]] = Field(
        description="Each film's id, name, year, director and poster.",
        examples=[[[3, "Skyfall", 2012, "Sam Mendes", ""]]],
    )


QUERY_BODY = {
    "requestBody": {"required": True, "content": {"application/json": {"schema": SongQuery.model_json_schema()}}}
}


@router.post("/postAudio/", openapi_extra=audio_body(), responses=documented(InvalidInput))
async def post_audio(request: Request, engine: Engine) -> Identified:
    """Name the song in `audio`: headerless 48 kHz mono signed 16-bit little-endian PCM."""
    async with receive_upload(request) as upload:
        recording = await engine.workers.run(read_pcm, upload)
    with recording:
        matches = [match for match in (await engine.identify(recording)).matches if not match.partial]
    return Identified(songName=matches[0].song.title if matches else NO_MATCH)


@router.post("/getsongs/", openapi_extra=QUERY_BODY, responses=documented(InvalidInput))
async def get_songs(request: Request, catalog: OpenCatalog) -> SongFilms | NoFilms:
    """The films of all songs with this title, as `[name, year, director, poster_url]`."""
    try:  # the app's own server read JSON whatever the content type, so clients need not send one
        title = SongQuery.model_validate_json(await request.body()).songName
    except ValidationError as error:
        raise InvalidInput(f'Send JSON such as {{"songName": "Skyfall"}}. {error.errors()[0]["msg"]}.') from None
    titled = sa.select(songs.c.id).where(
        (songs.c.title_key == names.key(title)) | (songs.c.work_key == names.work_key(title))
    )
    async with catalog.reading() as connection:
        if not await connection.scalar(titled.exists().select()):
            return NoFilms(error="song with name not found")
        linked = sa.select(links.c.movie_id).where(links.c.song_id.in_(titled))
        films = each_name_once(await connection.execute(FILMS.where(movies.c.id.in_(linked))))
    return SongFilms(movies=[film[1:] for film in films]) if films else NoFilms(error="No movies associated with song")


@router.get("/getmovies/")
async def get_movies(catalog: OpenCatalog) -> AllFilms:
    """Every film, as `[id, name, year, director, poster_url]`."""
    async with catalog.reading() as connection:
        return AllFilms(songs=each_name_once(await connection.execute(FILMS)))


def read_pcm(upload: Upload) -> Recording:
    upload.file.seek(0)
    data = upload.file.read()
    samples = np.frombuffer(data, "<i2", len(data) // 2).astype(np.float32) / FULL_SCALE
    return Recording.from_samples(soxr.resample(samples, APP_RATE, RATE), RATE)


def each_name_once(films: Iterable[sa.Row[Any]]) -> list[list[int | str]]:
    """The app lists films by name and prints nulls. Of films that share a name, the best described stands."""
    by_name: dict[str, list[list[int | str]]] = {}
    for film in films:
        row = [film.id, film.title, film.year or "", film.director or "", film.poster_url or ""]
        by_name.setdefault(film.title_key, []).append(row)
    return [min(rows, key=lambda row: row.count("")) for rows in by_name.values()]
