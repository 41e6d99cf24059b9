"""Statements over many rows."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_shared.database import driver_of

COPIED_ROWS = 2000

T = TypeVar("T")


async def copy_rows(
    connection: AsyncConnection, table: sa.Table, items: Sequence[T], row_of: Callable[[T], dict[str, Any]]
) -> None:
    """Insert a row for each item, in order. Every row must have the same columns in the same order."""

    def records_from(start: int) -> list[tuple[Any, ...]]:
        return [tuple(row_of(item).values()) for item in items[start : start + COPIED_ROWS]]

    async def records() -> AsyncIterator[tuple[Any, ...]]:
        for start in range(0, len(items), COPIED_ROWS):  # the database stores one part while the next is made
            for record in await asyncio.to_thread(records_from, start):
                yield record

    if items:
        driver = await driver_of(connection)
        await driver.copy_records_to_table(table.name, records=records(), columns=list(row_of(items[0])))


async def add_rows(
    connection: AsyncConnection, table: sa.Table, items: Sequence[T], row_of: Callable[[T], dict[str, Any]]
) -> list[int]:
    """`copy_rows`, with the ids that the rows were given. Writers take turns, so those are the latest."""
    if not items:
        return []
    last = await connection.scalar(sa.select(sa.func.max(table.c.id)))
    await copy_rows(connection, table, items, row_of)
    return sorted(
        await connection.scalar(sa.select(sa.func.array_agg(table.c.id)).where(table.c.id > (last or 0))) or ()
    )


async def update_rows(connection: AsyncConnection, table: sa.Table, rows: Mapping[int, dict[str, Any]]) -> None:
    """Set the same columns in each row, which is given by its id."""
    if rows:
        by_id = table.update().where(table.c.id == sa.bindparam("row_id"))
        await connection.execute(by_id, [{"row_id": row_id, **row} for row_id, row in rows.items()])


def is_among(column: sa.Column[Any], values: Iterable[int | str]) -> sa.ColumnElement[bool]:
    """`IN`, for any number of ids or keys. None holds a space, so they go as one text: an array is slow to send."""
    listed = sa.func.string_to_array(" ".join(map(str, values)), " ")
    return column.in_(sa.select(sa.func.unnest(sa.cast(listed, ARRAY(column.type)))))
