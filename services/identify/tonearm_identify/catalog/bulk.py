"""Statements over many rows, sent as one array for each column."""

from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY, Insert, insert

# In an upsert's RETURNING: PostgreSQL leaves xmax at 0 only in a row that it has just made.
WAS_INSERTED = sa.literal_column("xmax = 0", sa.Boolean)


def insert_many(table: sa.Table, rows: Sequence[dict[str, Any]]) -> Insert:
    """Insert rows, which must all have the same columns, in their order."""
    columns = list(rows[0])
    arrays = (sa.literal([row[name] for row in rows], ARRAY(table.c[name].type)) for name in columns)
    unnested = sa.func.unnest(*arrays).table_valued(*columns).render_derived()
    return insert(table).from_select(columns, sa.select(unnested))


def is_among(column: sa.Column[Any], values: Iterable[Any]) -> sa.ColumnElement[bool]:
    """`IN`, for more values than a statement may have parameters."""
    return column.in_(sa.select(sa.func.unnest(sa.literal(list(values), ARRAY(column.type)))))
