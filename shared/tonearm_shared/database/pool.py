"""Transactions on pooled connections. They keep nothing in the session, so they work behind PgBouncer."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cached_property
from typing import Any

import asyncpg
import structlog
from sqlalchemy import event, exc, text
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

from tonearm_shared.database.connection import DRIVER_ERRORS, Connection, connect
from tonearm_shared.database.faults import DatabaseFault, Silent, outage, refusal
from tonearm_shared.database.url import Target, read_url
from tonearm_shared.database.watchdog import Watchdog
from tonearm_shared.problems import Problem, Unavailable
from tonearm_shared.settings import Settings

POOL_SIZE, POOL_OVERFLOW, POOL_WAIT_SECONDS = 3, 9, 30
PING_SECONDS = 8
# After the database fails to answer, calls fail at once for this long, or each in a queue would wait in turn.
SHUN_SECONDS = 0.5
REPORT_SECONDS = 60


class Pool:
    def __init__(self, settings: Settings) -> None:
        self._url = settings.database_url
        self._shunned_until = 0.0
        self._reported: dict[str, float] = {}
        self._watchdog = Watchdog(lambda seconds: connect(self._target, seconds), self._shun)
        self._engine = create_async_engine(
            "postgresql+asyncpg://",
            connect_args={
                "async_creator_fn": self._connect,
                "prepared_statement_cache_size": 0,
                "prepared_statement_name_func": lambda: "",
            },
            pool_size=POOL_SIZE,
            max_overflow=POOL_OVERFLOW,
            pool_timeout=POOL_WAIT_SECONDS,
            hide_parameters=True,
        )
        event.listen(self._engine.sync_engine, "checkout", lambda adapted, *_: adapted.run_async(self._ping))

    @asynccontextmanager
    async def begin(self, *, long: bool = False, **options: Any) -> AsyncIterator[AsyncConnection]:
        """A transaction, committed at the end. It may take any time while the database shows signs of life.

        `long` work also outlasts the server's `statement_timeout`, and a pooler with no connection to spare.
        `options` are SQLAlchemy's, such as `isolation_level`.
        """
        try:
            async with self._engine.connect() as connection:
                await connection.execution_options(**options)
                with self._watchdog.watching(await driver_of(connection), long=long):
                    async with connection.begin():
                        if long:
                            await connection.execute(text("SET LOCAL statement_timeout = 0"))
                        yield connection
        except DatabaseFault as fault:
            self.reported(fault)
            raise
        except (ConnectionError, exc.SQLAlchemyError, asyncpg.PostgresError) as error:
            if problem := outage(error):
                raise self.reported(problem) from error
            raise

    def reported(self, problem: Problem) -> Problem:
        """Log it, but a lasting fault just once a minute."""
        now = time.monotonic()
        self._reported = {cause: at for cause, at in self._reported.items() if now - at < REPORT_SECONDS}
        if str(problem) not in self._reported:
            self._reported[str(problem)] = now
            structlog.get_logger().warning("database unavailable", cause=str(problem))
        return problem

    async def aclose(self) -> None:
        await self._watchdog.close()
        await self._engine.dispose()

    @cached_property
    def _target(self) -> Target:
        if self._url is None:
            raise Unavailable("There is no database. Set TONEARM_DATABASE_URL.")
        try:
            target = read_url(self._url.get_secret_value())
        except ValueError as error:
            raise refusal(error) from None
        if target.unchecked:
            advice = "sslmode=verify-full, with sslrootcert=system or a file, proves who the server is"
            structlog.get_logger().warning("database options not enforced", options=target.unchecked, advice=advice)
        return target

    @asynccontextmanager
    async def _unless_shunned(self) -> AsyncIterator[None]:
        if time.monotonic() < self._shunned_until:
            raise Silent
        try:
            yield
        except (Silent, TimeoutError):
            self._shun()
            raise Silent from None

    def _shun(self) -> None:
        self._shunned_until = time.monotonic() + SHUN_SECONDS

    async def _connect(self) -> Connection:
        async with self._unless_shunned():
            return await connect(self._target, self._target.connect_seconds)

    async def _ping(self, connection: Connection) -> None:
        try:
            async with self._unless_shunned():
                await connection.ping(PING_SECONDS)
        except DRIVER_ERRORS as error:
            raise exc.DisconnectionError from error  # the pool makes a new one


async def driver_of(connection: AsyncConnection) -> Connection:
    """asyncpg's own connection, for COPY. SQLAlchemy begins its transaction only at the first statement."""
    driver = (await connection.get_raw_connection()).driver_connection
    assert isinstance(driver, Connection)
    return driver
