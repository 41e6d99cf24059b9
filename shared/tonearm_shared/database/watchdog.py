"""Telling a frozen database from a slow statement: only the first fails to answer another connection."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from enum import Enum, auto

from tonearm_shared.database.connection import DRIVER_ERRORS, Connection
from tonearm_shared.database.faults import Silent
from tonearm_shared.problems import Problem

WATCH_SECONDS, PROBE_SECONDS = 2, 4
PROBES = 2  # one may be lost to a pause of our own process


class Reply(Enum):
    ANSWER = auto()
    LOGIN_ONLY = auto()  # from a pooler, whose database is frozen or whose connections are all in use
    NONE = auto()


@dataclass(eq=False)
class Watched:
    connection: Connection
    long: bool
    began: float = field(default_factory=time.monotonic)
    was_cut: bool = False


class Watchdog:
    """Ends the connections of open transactions once the database has gone silent."""

    def __init__(self, connect: Callable[[float], Awaitable[Connection]], on_silence: Callable[[], None]) -> None:
        self._connect, self._on_silence = connect, on_silence
        self._watched: set[Watched] = set()
        self._task: asyncio.Task[None] | None = None

    @contextmanager
    def watching(self, connection: Connection, *, long: bool) -> Iterator[None]:
        self._watched.add(watched := Watched(connection, long))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._watch())
        try:
            yield
        except Exception as error:
            if watched.was_cut:
                raise Silent from error
            raise
        finally:
            self._watched.remove(watched)

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _watch(self) -> None:
        while self._watched:
            await asyncio.sleep(max(0, min(each.began for each in self._watched) + WATCH_SECONDS - time.monotonic()))
            if slow := [each for each in self._watched if time.monotonic() - each.began >= WATCH_SECONDS]:
                await self._cut_if_silent(slow)

    async def _cut_if_silent(self, slow: list[Watched]) -> None:
        for _ in range(PROBES):
            if (reply := await self._probe()) is Reply.ANSWER:
                break
        else:
            self._on_silence()
            for each in self._watched:
                # Long work may itself be what holds a pooler's last connection.
                if time.monotonic() - each.began >= WATCH_SECONDS and (reply is Reply.NONE or not each.long):
                    each.was_cut = True
                    each.connection.terminate()
        for each in slow:
            each.began = time.monotonic()

    async def _probe(self) -> Reply:
        try:
            connection = await self._connect(PROBE_SECONDS)
        except Problem as problem:  # a refusal, as for too many connections, is a sign of life
            return Reply.NONE if isinstance(problem, Silent) else Reply.ANSWER
        with suppress(*DRIVER_ERRORS):
            try:
                await connection.ping(PROBE_SECONDS)
            except TimeoutError:
                return Reply.LOGIN_ONLY
        connection.terminate()
        return Reply.ANSWER
