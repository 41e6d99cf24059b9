"""Sorted pages of tracks, which stay whole while tracks come and go."""

import base64
from collections.abc import Sequence
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import Field, FiniteFloat, TypeAdapter
from pydantic_core import to_json
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_library.filters import Condition
from tonearm_library.tables import tracks
from tonearm_shared.contract.catalog import MAX_ID
from tonearm_shared.contract.tracks import NUMBERS
from tonearm_shared.problems import InvalidInput

SORTS: dict[str, sa.ColumnElement[Any]] = {
    "added": tracks.c.id,
    **{name: tracks.c[f"{name}_key"] for name in ("title", "artist", "album")},
    **{name: tracks.c[name] for name in ("genre", "subgenre", "style", "mood", "recording", *NUMBERS)},
    "camelot": sa.literal_column("lpad(tracks.camelot, 3, '0')", sa.Text),  # 2A before 10A, spelled as its index is
}
Id = Annotated[int, Field(ge=0, le=MAX_ID)]
CURSORS: dict[type, TypeAdapter[Any]] = {
    int: TypeAdapter(tuple[Id, Id]),
    float: TypeAdapter(tuple[FiniteFloat | None, Id]),
    str: TypeAdapter(tuple[Annotated[str, Field(pattern=r"^[^\x00]*$")] | None, Id]),
}


async def find(
    connection: AsyncConnection, conditions: Sequence[Condition], sort: str, cursor: str | None, limit: int
) -> tuple[list[int], str | None]:
    """The ids on one page, and the cursor of the next. Tracks without the value come last, in either direction."""
    column, is_falling = SORTS[sort.removeprefix("-")], sort.startswith("-")
    value, last_id = _read_cursor(cursor, column) if cursor else (None, 0)
    found = sa.select(column.label("value"), tracks.c.id).where(*conditions)
    rows: list[Any] = []
    if value is not None or not cursor:
        known = found.where(column.is_not(None))
        if cursor:
            place, last = sa.tuple_(column, tracks.c.id), (value, last_id)
            known = known.where(place < last if is_falling else place > last)
        order = (column.desc(), tracks.c.id.desc()) if is_falling else (column, tracks.c.id)
        rows += await connection.execute(known.order_by(*order).limit(limit + 1))
        last_id = 0
    # Tracks without the value get a query of their own, so that one index serves both directions.
    if len(rows) <= limit and column is not tracks.c.id:
        unknown = found.where(column.is_(None), tracks.c.id > last_id)
        rows += await connection.execute(unknown.order_by(tracks.c.id).limit(limit + 1 - len(rows)))
    following = base64.urlsafe_b64encode(to_json(tuple(rows[limit - 1]))).decode() if len(rows) > limit else None
    return [row.id for row in rows[:limit]], following


async def count(connection: AsyncConnection, conditions: Sequence[Condition]) -> int:
    return await connection.scalar(sa.select(sa.func.count()).select_from(tracks).where(*conditions)) or 0


def _read_cursor(cursor: str, column: sa.ColumnElement[Any]) -> Any:
    try:
        return CURSORS[column.type.python_type].validate_json(base64.urlsafe_b64decode(cursor))
    except ValueError:
        raise InvalidInput("`cursor` is not one that `next` gave for this `sort`.") from None
