"""Reading and deleting songs."""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_identify.catalog.store import mark_changed
from tonearm_identify.catalog.tables import MOVIE_FIELDS, SONG_FIELDS, aliases, links, movies, recordings, songs
from tonearm_shared import names
from tonearm_shared.contract.catalog import Alias, Appearance, Enrolled, Song
from tonearm_shared.problems import NotFound

MAX_POSSIBLE_MOVIES = 50  # a title such as "Main Title" is in thousands of films


def song_row(title: str, credits: str, *other_names: str) -> dict[str, str]:
    """A song's columns, with all that is derived from its names."""
    return {
        "title": title,
        "credits": credits,
        "title_key": names.key(title),
        "credits_key": names.key(credits),
        "work_key": names.work_key(title),
        "words": names.search_words(title, credits, *other_names),
    }


async def read_songs(connection: AsyncConnection, ids: Sequence[int]) -> list[Song]:
    """In the order of `ids`, less any that do not exist."""
    if not ids:
        return []
    wanted = sa.select(*SONG_FIELDS, songs.c.credits).where(songs.c.id.in_(ids))
    found = {
        row.id: Song(**row._mapping, recordings=[], movies=[], possible_movies=[])
        for row in await connection.execute(wanted)
    }
    enrolled = sa.select(*recordings.c["song_id", "id", "duration", "sha256"]).where(recordings.c.song_id.in_(ids))
    for row in await connection.execute(enrolled.order_by(recordings.c.id)):
        found[row.song_id].recordings.append(Enrolled.model_validate(row, from_attributes=True))
    for row in await connection.execute(aliases.select().where(aliases.c.song_id.in_(ids)).order_by(aliases.c.id)):
        found[row.song_id].aliases.append(Alias(title=row.title, artist=row.artist))

    namesake = songs.alias()
    is_own = sa.func.bool_or(namesake.c.id == songs.c.id)
    # A user's word for a namesake does not vouch for the song's own link.
    own_label = sa.func.bool_and(links.c.model_labelled).filter(namesake.c.id == songs.c.id)
    label = sa.func.coalesce(own_label, sa.func.bool_and(links.c.model_labelled))
    films = (
        sa.select(songs.c.id.label("song_id"), is_own.label("is_own"), label.label("model_labelled"), *MOVIE_FIELDS)
        .join_from(songs, namesake, namesake.c.work_key == songs.c.work_key)
        .join(links, links.c.song_id == namesake.c.id)
        .join(movies, movies.c.id == links.c.movie_id)
        .where(songs.c.id.in_(ids))
        .group_by(songs.c.id, movies.c.id)
        .order_by(movies.c.year, movies.c.id)
    )
    for film in await connection.execute(films):
        song = found[film.song_id]
        if film.is_own or len(song.possible_movies) < MAX_POSSIBLE_MOVIES:
            listed = song.movies if film.is_own else song.possible_movies
            listed.append(Appearance.model_validate(film, from_attributes=True))
    return [found[song_id] for song_id in ids if song_id in found]


async def read_song(connection: AsyncConnection, song_id: int) -> Song:
    if found := await read_songs(connection, [song_id]):
        return found[0]
    raise NotFound(f"There is no song {song_id}.")


async def delete_song(connection: AsyncConnection, song_id: int) -> None:
    """Its fingerprints and links go with it; its films stay."""
    song = await read_song(connection, song_id)
    await connection.execute(songs.delete().where(songs.c.id == song_id))
    await mark_changed(connection, audio=bool(song.recordings))


async def delete_recording(connection: AsyncConnection, song_id: int, recording_id: int) -> None:
    chosen = (recordings.c.id == recording_id) & (recordings.c.song_id == song_id)
    if not (await connection.execute(recordings.delete().where(chosen))).rowcount:
        raise NotFound(f"Song {song_id} has no recording {recording_id}.")
    await mark_changed(connection, audio=True)
