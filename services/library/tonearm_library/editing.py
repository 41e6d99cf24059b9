"""Changing a track's names and paths."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_library.columns import name_columns
from tonearm_library.reading import no_track, read_track
from tonearm_library.tables import paths, tracks
from tonearm_shared.contract.tracks import TrackChange
from tonearm_shared.problems import NotFound


def changed_names(change: TrackChange) -> dict[str, str | None]:
    return {name: text or None for name, text in change if text is not None}


async def update_track(connection: AsyncConnection, track_id: int, values: Mapping[str, Any]) -> None:
    """Set columns, and bring up to date what follows from the names and paths."""
    track = await read_track(connection, track_id)
    derived = name_columns(dict(track) | dict(values), track.paths)
    derived["missing"] = False if track.paths else tracks.c.missing | (tracks.c.path_count > 0)
    await connection.execute(tracks.update().where(tracks.c.id == track_id).values({**values, **derived}))


async def holder_of(connection: AsyncConnection, path: str | None) -> int | None:
    return await connection.scalar(sa.select(paths.c.track_id).where(paths.c.path == path)) if path else None


async def claim_path(connection: AsyncConnection, track_id: int, path: str) -> bool:
    """Take a path from the track that was there before. Says whether the path is new to this one."""
    if (former := await holder_of(connection, path)) == track_id:
        return False
    added = insert(paths).values(path=path, track_id=track_id)
    await connection.execute(added.on_conflict_do_update(index_elements=["path"], set_={"track_id": track_id}))
    if former:
        await update_track(connection, former, {})
    return True


async def add_path(connection: AsyncConnection, track_id: int, path: str) -> None:
    await read_track(connection, track_id)
    if await claim_path(connection, track_id, path):
        await update_track(connection, track_id, {})


async def remove_path(connection: AsyncConnection, track_id: int, path: str) -> None:
    if await holder_of(connection, path) != track_id:
        raise NotFound(f"Track {track_id} does not have that path.")
    await connection.execute(paths.delete().where(paths.c.path == path))
    await update_track(connection, track_id, {})


async def delete_track(connection: AsyncConnection, track_id: int) -> None:
    if not (await connection.execute(tracks.delete().where(tracks.c.id == track_id))).rowcount:
        raise no_track(track_id)
