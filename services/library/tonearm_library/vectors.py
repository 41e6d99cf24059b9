"""pgvector, which only similarity needs. It may be absent, or installed in any schema."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import sqlalchemy as sa
import structlog
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_shared.contract.genre import EMBEDDING_SIZE
from tonearm_shared.contract.registry import PGVECTOR_SETTING
from tonearm_shared.database.migrate import LOCK
from tonearm_shared.problems import Unavailable

VECTOR = f"vector({EMBEDDING_SIZE})"
INDEX = "tracks_embedding"
HNSW_SINCE, ITERATIVE_SINCE = (0, 5), (0, 8)
BUILD_MEMORY = "256MB"  # holds the graph of about 300,000 tracks
VISITS_PER_ROW = 60  # beyond which comparing all the rows that pass is quicker
MISSING = (
    "Similarity needs PostgreSQL's pgvector extension, which this database lacks. Install it, run "
    "`CREATE EXTENSION vector` as a superuser, and then `tonearm migrate`. The rest of the library works without it."
)
INSTALLED = sa.text("""
    SELECT extversion,
        set_config('search_path', current_setting('search_path') || ',' || extnamespace::regnamespace, true)
    FROM pg_extension WHERE extname = 'vector'""")


class NoPgvector(Unavailable):
    """The database answers, but lacks the extension."""


async def use_extension(connection: AsyncConnection) -> tuple[int, ...] | None:
    """Put the extension on this transaction's search path, and give its version."""
    version = await connection.scalar(INSTALLED)
    return tuple(map(int, version.split(".")[:2])) if version else None


async def is_turned_off(connection: AsyncConnection) -> bool:
    return bool(await connection.scalar(sa.select(sa.func.current_setting(PGVECTOR_SETTING, True))) == "off")


async def prepare_search(connection: AsyncConnection, limit: int) -> bool:
    """Says whether pgvector is there. Where nobody could install it, the search goes on without."""
    if not (version := await use_extension(connection)):
        if await is_turned_off(connection):
            return False
        raise NoPgvector(MISSING)
    settings = {"hnsw.ef_search": str(limit)}
    if version >= ITERATIVE_SINCE:  # goes on until enough rows have passed the filters
        settings |= {"hnsw.iterative_scan": "relaxed_order", "hnsw.scan_mem_multiplier": "4"}
        settings["hnsw.max_scan_tuples"] = str(VISITS_PER_ROW * limit)
    await connection.execute(sa.select(*(sa.func.set_config(*setting, True) for setting in settings.items())))
    return True


def distance_to(vector: list[float], *, pgvector: bool) -> sa.ColumnElement[float]:
    """Minus the cosine, spelled as the index is, or else in plain SQL."""
    if not pgvector:
        terms = (f"tracks.embedding[{place}] * ({-value:.9f})::float8" for place, value in enumerate(vector, 1))
        return sa.literal_column(f"({' + '.join(terms)})", sa.Double)
    seed = sa.text(f"CAST(:seed AS real[])::{VECTOR}").bindparams(seed=vector)
    return sa.literal_column(f"tracks.embedding::{VECTOR}").op("<#>", return_type=sa.Double)(seed)


async def migrated(connection: AsyncConnection, *, build: bool = True) -> None:
    """Install the extension and build its index, as far as this database and this role allow."""
    if await is_turned_off(connection):
        structlog.get_logger().warning("this processor cannot run pgvector, so similar tracks are found with no index")
        return
    await connection.execute(sa.select(sa.func.pg_advisory_xact_lock(LOCK)))
    try:
        async with connection.begin_nested():
            if not (version := await use_extension(connection)):
                await connection.execute(sa.text("CREATE EXTENSION vector"))
                version = await use_extension(connection)
            is_built = await connection.scalar(sa.select(sa.func.to_regclass(INDEX).is_not(None)))
            if build and not is_built and version and version >= HNSW_SINCE:
                # Parallel workers would need that memory to be shared, and a container has only 64 MB of it.
                await connection.execute(sa.text("SET LOCAL max_parallel_maintenance_workers = 0"))
                await connection.execute(sa.text(f"SET LOCAL maintenance_work_mem = '{BUILD_MEMORY}'"))
                hnsw = f"CREATE INDEX {INDEX} ON tracks USING hnsw ((embedding::{VECTOR}) vector_ip_ops)"
                await connection.execute(sa.text(hnsw))
    except sa.exc.DBAPIError as error:
        if error.connection_invalidated:
            raise
        structlog.get_logger().warning("similar tracks need pgvector", cause=str(error.orig))


@asynccontextmanager
async def restoring(connection: AsyncConnection) -> AsyncIterator[None]:
    """Building the index once is many times quicker than adding each row to it."""
    await connection.execute(sa.text(f"DROP INDEX IF EXISTS {INDEX}"))
    yield
    await migrated(connection)
