"""A frozen database ends every wait, and a slow one ends none."""

import asyncio
from contextlib import aclosing, nullcontext

import pytest
from sqlalchemy import text

from tests.database.servers import frozen, pgbouncer
from tonearm_shared.database import Pool, pool, watchdog
from tonearm_shared.problems import Unavailable
from tonearm_shared.settings import Settings

PATIENCE_SECONDS = 20  # less than the wait for a place in the pool


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(watchdog, "WATCH_SECONDS", 0.1)
    monkeypatch.setattr(watchdog, "PROBE_SECONDS", 0.5)
    monkeypatch.setattr(pool, "PING_SECONDS", 2)


async def sleep(connections, seconds, begun=None, **options):
    async with connections.begin(**options) as connection:
        await connection.execute(text("SELECT"))
        if begun:
            begun.set()
        return await connection.scalar(text(f"SELECT 'awake' FROM pg_sleep({seconds})"))


@pytest.mark.parametrize("pooled", [False, True])
async def test_a_frozen_database_fails_all_who_wait_and_serves_again_once_it_thaws(postgres, database_url, pooled):
    with pgbouncer(database_url) if pooled else nullcontext([database_url]) as (url, *_):
        settings = Settings(database_url=f"{url}{'?' if pooled else '&'}connect_timeout=2")
        async with aclosing(Pool(settings)) as connections:
            await asyncio.gather(sleep(connections, 0), sleep(connections, 0))
            caught = asyncio.create_task(sleep(connections, 3, begun := asyncio.Event()))
            await begun.wait()
            with frozen(postgres):
                async with asyncio.timeout(PATIENCE_SECONDS):
                    queued = [sleep(connections, 0) for _ in range(200)]
                    outcomes = await asyncio.gather(caught, *queued, return_exceptions=True)
            assert {str(outcome) for outcome in outcomes} == {"The database cannot be reached: it does not answer."}
            await asyncio.sleep(pool.SHUN_SECONDS)
            assert await sleep(connections, 0) == "awake"


async def test_neither_a_deadline_nor_closing_waits_for_a_frozen_database(postgres, database_url):
    connections = Pool(Settings(database_url=database_url))
    await asyncio.gather(sleep(connections, 0), sleep(connections, 0))
    caught = asyncio.create_task(sleep(connections, 3, begun := asyncio.Event()))
    await begun.wait()
    with frozen(postgres):
        caught.cancel()
        done, _ = await asyncio.wait([caught, asyncio.create_task(connections.aclose())], timeout=PATIENCE_SECONDS)
    assert len(done) == 2


async def test_a_slow_statement_is_not_cut_off(database_url):
    async with aclosing(Pool(Settings(database_url=database_url))) as connections:
        assert await sleep(connections, 2) == "awake"


async def test_long_work_outlasts_the_servers_statement_timeout(database_url):
    async with aclosing(Pool(Settings(database_url=f"{database_url}&statement_timeout=300"))) as connections:
        assert await sleep(connections, 0.5, long=True) == "awake"


async def test_long_work_may_hold_a_poolers_last_connection(database_url):
    with pgbouncer(database_url, pool_size=1) as (url, _):
        async with aclosing(Pool(Settings(database_url=url))) as connections:
            assert await sleep(connections, 2, long=True) == "awake"
            await asyncio.sleep(pool.SHUN_SECONDS)
            with pytest.raises(Unavailable):
                await sleep(connections, 3)
