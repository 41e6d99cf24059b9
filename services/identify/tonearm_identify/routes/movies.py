"""Adding, finding, changing and deleting films, and saying which songs they hold."""

from http import HTTPStatus

from fastapi import APIRouter, Request

from tonearm_identify.catalog import movies, tables
from tonearm_identify.catalog.search import find
from tonearm_identify.catalog.songs import read_song
from tonearm_identify.routes.parameters import Id, OpenCatalog, Searching
from tonearm_shared.contract.catalog import MovieChange, MovieWithSongs, NewMovie, Page, Song
from tonearm_shared.http.pages import next_page
from tonearm_shared.problems import Conflict, NotFound, documented

router = APIRouter(prefix="/v1/movies", tags=["catalog"])


@router.post("", status_code=HTTPStatus.CREATED, responses=documented(Conflict))
async def add_movie(movie: NewMovie, catalog: OpenCatalog) -> MovieWithSongs:
    """Add one film."""
    async with catalog.writing() as connection:
        return await movies.add_movie(connection, movie)


@router.get("")
async def search_movies(request: Request, search: Searching, catalog: OpenCatalog) -> Page[MovieWithSongs]:
    """Search titles and directors, whatever their case, accents and punctuation."""
    async with catalog.reading() as connection:
        ids, cursor = await find(connection, tables.movies, search)
        return Page(items=await movies.read_movies(connection, ids), next=next_page(request, cursor))


@router.get("/{movie_id}", responses=documented(NotFound))
async def read_movie(movie_id: Id, catalog: OpenCatalog) -> MovieWithSongs:
    """A film with its songs."""
    async with catalog.reading() as connection:
        return await movies.read_movie(connection, movie_id)


@router.patch("/{movie_id}", responses=documented(NotFound, Conflict))
async def change_movie(movie_id: Id, change: MovieChange, catalog: OpenCatalog) -> MovieWithSongs:
    """Correct a film's title, year, director or poster."""
    async with catalog.writing() as connection:
        return await movies.change_movie(connection, movie_id, change)


@router.delete("/{movie_id}", status_code=HTTPStatus.NO_CONTENT, responses=documented(NotFound))
async def delete_movie(movie_id: Id, catalog: OpenCatalog) -> None:
    """Delete a film. Its songs stay."""
    async with catalog.writing() as connection:
        await movies.delete_movie(connection, movie_id)


@router.get("/{movie_id}/songs/{song_id}", responses=documented(NotFound))
async def read_link(movie_id: Id, song_id: Id, catalog: OpenCatalog) -> Song:
    """The song, if it is in this film."""
    async with catalog.reading() as connection:
        song = await read_song(connection, song_id)
    if all(movie.id != movie_id for movie in song.movies):
        raise NotFound(f"Song {song_id} is not linked to film {movie_id}.")
    return song


@router.put("/{movie_id}/songs/{song_id}", responses=documented(NotFound))
async def link_song(movie_id: Id, song_id: Id, catalog: OpenCatalog) -> Song:
    """Say that the song is in this film. This also confirms one of its `possible_movies`."""
    async with catalog.writing() as connection:
        return await movies.link(connection, movie_id, song_id)


@router.delete("/{movie_id}/songs/{song_id}", status_code=HTTPStatus.NO_CONTENT, responses=documented(NotFound))
async def unlink_song(movie_id: Id, song_id: Id, catalog: OpenCatalog) -> None:
    """Say that the song is not in this film."""
    async with catalog.writing() as connection:
        await movies.unlink(connection, movie_id, song_id)
