"""Correcting a song's names, after which it finds its films as a new recording would."""

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_identify.catalog.enrolment import credited_namesakes, inherit_films
from tonearm_identify.catalog.songs import read_song, song_row
from tonearm_identify.catalog.store import mark_changed
from tonearm_identify.catalog.tables import songs
from tonearm_shared.contract.catalog import Song, SongChange
from tonearm_shared.problems import Conflict


async def change_song(connection: AsyncConnection, song_id: int, change: SongChange) -> Song:
    """A song with audio takes the place of one with none that has its new names."""
    song = await read_song(connection, song_id)
    row = song_row(change.title or song.title, song.credits if change.artist is None else change.artist)
    if song.recordings:
        await inherit_films(connection, song_id, await credited_namesakes(connection, row))
    same = (songs.c.title_key == row["title_key"]) & (songs.c.credits_key == row["credits_key"])
    if other := await connection.scalar(sa.select(songs.c.id).where(same, songs.c.id != song_id)):
        if not song.recordings or (await read_song(connection, other)).recordings:
            raise Conflict(f"Song {other} already has that title and artist.")
        await connection.execute(songs.delete().where(songs.c.id == other))
    performer = songs.c.performer if change.artist is None else None
    await connection.execute(songs.update().where(songs.c.id == song_id).values(**row, performer=performer))
    await mark_changed(connection)
    return await read_song(connection, song_id)
