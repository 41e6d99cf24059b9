"""One call to a test's database, on a connection of its own."""

from contextlib import asynccontextmanager

import asyncpg


@asynccontextmanager
async def connected(url):
    connection = await asyncpg.connect(url)
    try:
        yield connection
    finally:
        await connection.close()


async def execute(url, statements):
    async with connected(url) as connection:
        await connection.execute(statements)


async def count(url, rows):
    """`rows` is what follows FROM."""
    async with connected(url) as connection:
        return await connection.fetchval(f"SELECT count(*) FROM {rows}")
