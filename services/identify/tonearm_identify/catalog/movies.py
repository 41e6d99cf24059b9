"""Reading, changing and deleting films, and linking songs to them."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_identify.catalog import credits
from tonearm_identify.catalog.songs import read_song
from tonearm_identify.catalog.store import mark_changed
from tonearm_identify.catalog.tables import MOVIE_FIELDS, SONG_FIELDS, links, movies, songs
from tonearm_shared import names
from tonearm_shared.contract.catalog import MovieChange, MovieWithSongs, NewMovie, Song, SongRef
from tonearm_shared.problems import Conflict, NotFound


def movie_row(title: str, year: int | None, director: str | None, poster_url: str | None) -> dict[str, Any]:
    """A film's columns, with all that is derived from its names."""
    return {
        "title": title,
        "year": year,
        "director": director or None,
        "poster_url": poster_url,
        "title_key": names.key(title),
        "words": names.search_words(title, director or ""),
    }


async def read_movies(connection: AsyncConnection, ids: Sequence[int]) -> list[MovieWithSongs]:
    """In the order of `ids`, less any that do not exist."""
    rows = await connection.execute(sa.select(*MOVIE_FIELDS).where(movies.c.id.in_(ids)))
    found = {row.id: MovieWithSongs(**row._mapping, songs=[]) for row in rows}
    linked = sa.select(links.c.movie_id, *SONG_FIELDS).join_from(links, songs)
    for song in await connection.execute(linked.where(links.c.movie_id.in_(ids)).order_by(songs.c.id)):
        found[song.movie_id].songs.append(SongRef.model_validate(song, from_attributes=True))
    return [found[movie_id] for movie_id in ids if movie_id in found]


async def read_movie(connection: AsyncConnection, movie_id: int) -> MovieWithSongs:
    if found := await read_movies(connection, [movie_id]):
        return found[0]
    raise NotFound(f"There is no film {movie_id}.")


async def add_movie(connection: AsyncConnection, movie: NewMovie) -> MovieWithSongs:
    row = movie_row(**movie.model_dump())
    _refuse(await _doubles(connection, movie.title, movie.year, movie.director))
    movie_id = (await connection.execute(movies.insert().values(row).returning(movies.c.id))).scalar_one()
    await mark_changed(connection)
    return await read_movie(connection, movie_id)


async def change_movie(connection: AsyncConnection, movie_id: int, change: MovieChange) -> MovieWithSongs:
    movie = await read_movie(connection, movie_id)
    fields = movie.model_dump(exclude={"id", "songs"}) | change.model_dump(exclude_unset=True)
    fields["title"] = change.title or movie.title
    row = movie_row(**fields)
    before = await _doubles(connection, movie.title, movie.year, movie.director)
    _refuse(await _doubles(connection, row["title"], row["year"], row["director"]) - before - {movie_id})
    await connection.execute(movies.update().where(movies.c.id == movie_id).values(row))
    await mark_changed(connection)
    return await read_movie(connection, movie_id)


async def delete_movie(connection: AsyncConnection, movie_id: int) -> None:
    await read_movie(connection, movie_id)
    await connection.execute(movies.delete().where(movies.c.id == movie_id))
    await mark_changed(connection)


async def link(connection: AsyncConnection, movie_id: int, song_id: int) -> Song:
    await read_movie(connection, movie_id)
    await read_song(connection, song_id)
    confirmed = {"model_labelled": False, "by_name": False}
    new = insert(links).values(song_id=song_id, movie_id=movie_id, **confirmed)
    unsure = links.c.model_labelled | links.c.by_name
    if (await connection.execute(new.on_conflict_do_update(links.primary_key, set_=confirmed, where=unsure))).rowcount:
        await mark_changed(connection)
    return await read_song(connection, song_id)


async def unlink(connection: AsyncConnection, movie_id: int, song_id: int) -> None:
    chosen = (links.c.movie_id == movie_id) & (links.c.song_id == song_id)
    if not (await connection.execute(links.delete().where(chosen))).rowcount:
        raise NotFound(f"Song {song_id} is not linked to film {movie_id}.")
    await mark_changed(connection)


async def _doubles(connection: AsyncConnection, title: str, year: int | None, director: str | None) -> set[int]:
    """The films that cannot be told from this one."""
    found = sa.select(*MOVIE_FIELDS).where(movies.c.title_key == names.key(title), movies.c.year == year)
    return {
        other.id
        for other in await connection.execute(found)
        if names.spelling(other.title) == names.spelling(title) and credits.may_share_person(other.director, director)
    }


def _refuse(doubles: set[int]) -> None:
    if doubles:
        raise Conflict(f"Film {min(doubles)} already has that title and year. Only another director tells two apart.")
