"""Indexed search in pages that stay whole while rows come and go."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import TSQUERY
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_identify.catalog.tables import links, movies, songs
from tonearm_shared import names

CURSOR = r"^[0-9]{1,4}-[0-9]{1,18}$"


@dataclass(frozen=True)
class Search:
    text: str
    cursor: str | None
    limit: int


def statement(table: sa.Table, search: Search, *conditions: sa.ColumnElement[bool]) -> sa.Executable:
    """Shortest titles first, as they are the closest to the text; with no text, oldest first.

    The songs of the films that match come after the songs that match.
    """
    query = names.prefix_query(search.text) if search.text.strip() else None
    rank: sa.ColumnElement[int] = sa.literal(0)
    if query:
        rank, matches = sa.func.length(table.c.title_key), _matches(table, query)
        if table is songs:
            in_films = sa.select(links.c.song_id).join(movies).where(_matches(movies, query))
            rank = rank + sa.case((matches, 0), else_=names.MAX_KEY_CHARACTERS)
            matches = songs.c.id.in_(sa.select(songs.c.id).where(matches).correlate(None).union(in_films))
        conditions += (matches,)
    found = sa.select(table.c.id, rank.label("rank")).where(*conditions)
    if search.cursor:
        last_rank, last_id = map(int, search.cursor.split("-"))
        found = found.where((rank > last_rank) | ((rank == last_rank) & (table.c.id > last_id)))
    return found.order_by(*([rank] if query else []), table.c.id).limit(search.limit + 1)


async def find(
    connection: AsyncConnection, table: sa.Table, search: Search, *conditions: sa.ColumnElement[bool]
) -> tuple[Sequence[int], str | None]:
    """The ids on one page, and the cursor of the next."""
    rows = (await connection.execute(statement(table, search, *conditions))).all()
    page = rows[: search.limit]
    return [row.id for row in page], f"{page[-1].rank}-{page[-1].id}" if len(rows) > search.limit else None


def _matches(table: sa.Table, query: str) -> sa.ColumnElement[bool]:
    return table.c.search.bool_op("@@")(sa.cast(sa.literal(query, sa.Text), TSQUERY))
