"""Storing a recording's fingerprint under the right song."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_identify.catalog import names
from tonearm_identify.catalog.movies import add_links
from tonearm_identify.catalog.songs import song_row
from tonearm_identify.catalog.store import mark_changed
from tonearm_identify.catalog.tables import links, recordings, songs


@dataclass(frozen=True)
class Fingerprint:
    """A recording as it is stored."""

    duration: float
    sha256: str | None
    format: int
    digest: str  # of the peaks, so a file with new tags is still the same recording
    peak_count: int
    peaks: bytes
    chroma: bytes


async def enrol(connection: AsyncConnection, title: str, artist: str, fingerprint: Fingerprint) -> tuple[int, bool]:
    """The song's id, and whether the recording is new."""
    same = (recordings.c.digest == fingerprint.digest) | (recordings.c.sha256 == (fingerprint.sha256 or ""))
    if known := await connection.scalar(sa.select(recordings.c.song_id).where(same)):
        return known, False

    row = song_row(title, artist)
    credited = await credited_namesakes(connection, row)
    song_id = await _join_or_add(connection, row, credited)
    await inherit_films(connection, song_id, credited)
    await connection.execute(recordings.insert().values(song_id=song_id, **asdict(fingerprint)))
    await mark_changed(connection, audio=True)
    return song_id, True


async def credited_namesakes(connection: AsyncConnection, row: dict[str, str]) -> list[sa.Row[Any]]:
    """The songs of the row's title whose credits name its artist."""
    wanted = sa.select(songs).where((songs.c.work_key == row["work_key"]) | (songs.c.title_key == row["title_key"]))
    return [
        song
        for song in await connection.execute(wanted.order_by(songs.c.id))
        if song.credits_key == row["credits_key"] or names.credits_name(song.credits, row["credits"])
    ]


async def inherit_films(connection: AsyncConnection, song_id: int, sources: Sequence[sa.Row[Any]]) -> None:
    films = sa.select(links.c.movie_id, sa.func.bool_and(links.c.model_labelled)).group_by(links.c.movie_id)
    inherited = await connection.execute(films.where(links.c.song_id.in_([song.id for song in sources])))
    await add_links(connection, {(song_id, movie_id): label for movie_id, label in inherited})


async def _join_or_add(connection: AsyncConnection, row: dict[str, str], credited: Sequence[sa.Row[Any]]) -> int:
    titled = [song for song in credited if song.title_key == row["title_key"]]
    for song in titled:
        if row["credits_key"] in (song.credits_key, names.key(song.performer or song.credits)):
            return song.id
    for song in titled:
        # A song that has audio is already somebody's: Queen's recording is not Queen Latifah's.
        if not await connection.scalar(sa.select(sa.exists().where(recordings.c.song_id == song.id))):
            await connection.execute(songs.update().where(songs.c.id == song.id).values(performer=row["credits"]))
            return song.id
    return (await connection.execute(songs.insert().values(row).returning(songs.c.id))).scalar_one()
