"""Statements over many rows, sent as one array for each column."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY, Insert, insert
from sqlalchemy.ext.asyncio import AsyncConnection


def insert_many(table: sa.Table, rows: Sequence[dict[str, Any]]) -> Insert:
    """Insert rows, which must all have the same columns, in their order."""
    columns = list(rows[0])
    arrays = (sa.literal([row[name] for row in rows], ARRAY(table.c[name].type)) for name in columns)
    unnested = sa.func.unnest(*arrays).table_valued(*columns).render_derived()
    return insert(table).from_select(columns, sa.select(unnested))


async def add_rows(connection: AsyncConnection, table: sa.Table, rows: Sequence[dict[str, Any]]) -> list[int]:
    """The new rows' ids, in the rows' order."""
    return sorted(await connection.scalars(insert_many(table, rows).returning(table.c.id))) if rows else []


async def update_rows(connection: AsyncConnection, table: sa.Table, rows: Mapping[int, dict[str, Any]]) -> None:
    """Set the same columns in each row, which is given by its id."""
    if rows:
        by_id = table.update().where(table.c.id == sa.bindparam("row_id"))
        await connection.execute(by_id, [{"row_id": row_id, **row} for row_id, row in rows.items()])


def is_among(column: sa.Column[Any], values: Iterable[Any]) -> sa.ColumnElement[bool]:
    """`IN`, for more values than a statement may have parameters."""
    return column.in_(sa.select(sa.func.unnest(sa.literal(list(values), ARRAY(column.type)))))
