"""Tracks by their ids."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_library.columns import unpack
from tonearm_library.tables import NAMES, answers, paths, tracks
from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.contract.tracks import Track, WholeTrack
from tonearm_shared.problems import NotFound

OWN_PATHS = sa.select(paths.c.path).where(paths.c.track_id == tracks.c.id).order_by(paths.c.path)
TRACKS = sa.select(
    *(tracks.c[name] for name in Track.model_fields if name in tracks.c),
    sa.func.array(OWN_PATHS.scalar_subquery()).label("paths"),
    answers.c.models,
).join_from(tracks, answers)


def no_track(track_id: int) -> NotFound:
    return NotFound(f"There is no track {track_id}.")


def among(column: sa.ColumnElement[Any], values: Sequence[Any]) -> sa.ColumnElement[bool]:
    """With one parameter, however many values there are."""
    return column == sa.any_(sa.literal(list(values), ARRAY(column.type)))


async def read_tracks(connection: AsyncConnection, ids: Sequence[int]) -> list[Track]:
    """In the order of `ids`."""
    rows = await connection.execute(TRACKS.where(among(tracks.c.id, ids)))
    found = {row["id"]: Track.model_validate(dict(row)) for row in rows.mappings()}
    return [found[each] for each in ids if each in found]


async def read_track(connection: AsyncConnection, track_id: int) -> Track:
    for track in await read_tracks(connection, [track_id]):
        return track
    raise no_track(track_id)


async def packed_analyses(connection: AsyncConnection, ids: Sequence[int]) -> dict[int, bytes]:
    rows = await connection.execute(sa.select(*answers.c["track_id", "analysis"]).where(among(answers.c.track_id, ids)))
    return {row.track_id: row.analysis for row in rows}


def renamed(analysis: Analysis, track: Track) -> Analysis:
    """With the track's names in place of the file's tags, as exports should show them."""
    analysis.audio.tags = analysis.audio.tags.model_copy(update=track.model_dump(include=set(NAMES)))
    return analysis


async def read_whole(connection: AsyncConnection, track_id: int, *, events: bool = False) -> WholeTrack:
    track = await read_track(connection, track_id)
    packed = sa.select(answers.c.analysis, answers.c.events if events else sa.null())
    row = (await connection.execute(packed.where(answers.c.track_id == track_id))).one()
    return WholeTrack(**dict(track), analysis=unpack(*row))
