"""Storing a recording's fingerprint under the right song. The sound decides which; names only find its films."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_identify.catalog.attribution import find_films
from tonearm_identify.catalog.entries import Entry, Naming, load_song, load_titled, save
from tonearm_identify.catalog.store import mark_changed
from tonearm_identify.catalog.tables import HAS_AUDIO, recordings, songs
from tonearm_shared import names

Outcome = Literal["new", "same_sound", "known"]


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


async def song_of(connection: AsyncConnection, fingerprint: Fingerprint) -> int | None:
    """The song that has this very recording."""
    same = (recordings.c.digest == fingerprint.digest) | (recordings.c.sha256 == (fingerprint.sha256 or ""))
    song_id: int | None = await connection.scalar(sa.select(recordings.c.song_id).where(same))
    return song_id


async def enrol(
    connection: AsyncConnection,
    title: str,
    artist: str,
    fingerprint: Fingerprint,
    details: Mapping[str, str] | None = None,
    same_sound: Sequence[int] = (),
) -> tuple[int, Outcome]:
    """The song's id. `same_sound` has the ids of the songs that the recording is a copy of."""
    naming = Naming(title, artist)
    others = await load_titled(connection, [title])
    if known := await song_of(connection, fingerprint):
        await _name_again(connection, known, naming, details or {}, others)
        return known, "known"

    outcome: Outcome
    still_there = sa.select(songs.c.id).where(songs.c.id.in_(same_sound), HAS_AUDIO)
    if copied := set(await connection.scalars(still_there)):
        called_so = copied & {other.id for other in others if other.is_called(naming)}
        song_id, outcome = min(called_so or copied), "same_sound"
        await _name_again(connection, song_id, naming, details or {}, others)
    else:
        song = Entry(title, artist, details=dict(details or {}), has_audio=True)
        if row := find_films(song, naming, others):
            row.performer, row.links = artist, song.links
            row.fill(song.details)
            song = row
        await save(connection, others if row else [*others, song])
        song_id, outcome = song.id, "new"
    await connection.execute(recordings.insert().values(song_id=song_id, **asdict(fingerprint)))
    await mark_changed(connection, audio=True)
    return song_id, outcome


async def _name_again(
    connection: AsyncConnection, song_id: int, naming: Naming, details: Mapping[str, str], others: list[Entry]
) -> None:
    """The song keeps its names and fills its blanks. Other names become an alias, and bring their films."""
    song, others = await load_song(connection, song_id), [other for other in others if other.id != song_id]
    song.fill(details)
    is_titled = names.spelling(naming.title) == names.spelling(song.title)
    if not song.is_called(naming) and (naming.artist or not is_titled):
        if is_titled and not song.credits:
            song.credits, song.performer = naming.artist, None
        else:
            song.aliases.append(naming)
        find_films(song, naming, others)
    await save(connection, [*others, song])
