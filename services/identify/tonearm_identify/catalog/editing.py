"""Correcting songs by hand: their names, and which recordings are one song."""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_identify.catalog.attribution import OF_THE_WORK, find_films, named_films, withdraw
from tonearm_identify.catalog.details import details_of
from tonearm_identify.catalog.entries import Entry, Naming, load_song, load_titled, save
from tonearm_identify.catalog.store import mark_changed
from tonearm_identify.catalog.tables import recordings, songs
from tonearm_shared.contract.catalog import SongChange, SongSplit
from tonearm_shared.problems import Conflict, InvalidInput, NotFound


async def change_song(connection: AsyncConnection, song_id: int, change: SongChange) -> None:
    """A renamed song with audio finds its films as a new recording would, and replaces the row that it is."""
    song = await load_song(connection, song_id)
    song.details = details_of(song.details | change.model_dump(exclude_none=True))
    if change.aliases is not None:
        song.aliases = [Naming(alias.title, alias.artist) for alias in change.aliases]
    before = Naming(song.title, song.artist)
    song.title = change.title or song.title
    if change.artist is not None:
        song.credits, song.performer = change.artist, None
    naming, others = Naming(song.title, song.artist), []
    if naming.spelling != before.spelling:
        others = [other for other in await load_titled(connection, [song.title]) if other.id != song_id]
        if not song.has_audio:
            if double := next((other for other in others if other.is_called(naming)), None):
                raise Conflict(f"Song {double.id} already has that title and artist. Merge the two if they are one.")
        elif (row := find_films(song, naming, others)) and row.is_called(naming):
            others.remove(row)
            await _absorb(connection, song, row)
    await save(connection, [*others, song])


async def merge_songs(connection: AsyncConnection, song_id: int, other_ids: Sequence[int]) -> None:
    if song_id in other_ids:
        raise InvalidInput(f"Song {song_id} cannot be merged into itself.")
    song = await load_song(connection, song_id)
    for other_id in dict.fromkeys(other_ids):
        other = await load_song(connection, other_id)
        other.links = {movie_id: link._replace(by_name=False) for movie_id, link in other.links.items()}
        await _absorb(connection, song, other)
    await save(connection, [song])


async def split_song(
    connection: AsyncConnection, song_id: int, split: SongSplit, groups: Sequence[Sequence[int]]
) -> list[int]:
    """Make a new song of each group of recordings, and return the ids of the old song and the new."""
    song = await load_song(connection, song_id)
    held = set(await connection.scalars(sa.select(recordings.c.id).where(recordings.c.song_id == song_id)))
    leaving = {recording_id for group in groups for recording_id in group}
    if absent := leaving - held:
        raise NotFound(f"Song {song_id} has no recording {min(absent)}.")
    if absent := set(split.movies) - song.links.keys():
        raise NotFound(f"Song {song_id} is not linked to film {min(absent)}.")
    if leaving and leaving == held:
        raise InvalidInput("A split must leave the song a recording. To rename it, change its title.")

    naming = Naming(split.title or song.title, song.artist if split.artist is None else split.artist)
    keeps_names = naming.spelling == Naming(song.title, song.artist).spelling
    others = [other for other in await load_titled(connection, [naming.title]) if other.id != song_id]
    song.aliases = [alias for alias in song.aliases if alias.spelling != naming.spelling]
    shared = {name: song.details[name] for name in OF_THE_WORK if keeps_names and name in song.details}
    moved = {movie_id: song.links.pop(movie_id)._replace(by_name=False) for movie_id in set(split.movies)}
    parts = [Entry(*naming, details=dict(shared), links=dict(moved), has_audio=bool(group)) for group in groups]
    if not keeps_names:
        for part in parts:
            if part.has_audio:
                find_films(part, naming, others)
    elif parts and not moved and len(song.links) > 1:  # nobody has said which film is whose
        withdraw(song, song.links.keys() - named_films(song, song.links), others)
    await save(connection, [song, *parts, *others])
    for part, group in zip(parts, groups, strict=True):
        await connection.execute(recordings.update().where(recordings.c.id.in_(group)).values(song_id=part.id))
    if leaving:
        await mark_changed(connection, audio=True)
    return [song_id, *(part.id for part in parts)]


async def _absorb(connection: AsyncConnection, song: Entry, other: Entry) -> None:
    """Its names stay as aliases, so that an import of its row does not bring it back."""
    song.fill(other.details)
    for naming in other.namings:
        if not song.is_called(naming):
            song.aliases.append(naming)
    for movie_id, link in other.links.items():
        song.link(movie_id, link)
    await connection.execute(recordings.update().where(recordings.c.song_id == other.id).values(song_id=song.id))
    await connection.execute(songs.delete().where(songs.c.id == other.id))
    await mark_changed(connection, audio=other.has_audio)
