"""Keeps one process's index equal to the database, or to its shard's part of it."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa
import structlog
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_identify.catalog.bulk import is_among
from tonearm_identify.catalog.store import Catalog, revisions
from tonearm_identify.catalog.tables import recordings
from tonearm_identify.index.block import Index, IndexBlock, assemble
from tonearm_identify.index.files import BlockFiles
from tonearm_identify.index.layout import Entry, block_name, plan
from tonearm_identify.matching.peaks import FORMAT, Peaks
from tonearm_shared.problems import Problem, Unavailable

POLL_SECONDS = 2.0
MAX_PATCH_PEAKS = 1_500_000  # about 200 songs, which a request may index for itself in under a second
WAIT_SECONDS = 10.0


class LiveIndex:
    """A request indexes just the recordings that are new; `maintain` merges, saves and drops blocks behind it."""

    def __init__(self, catalog: Catalog, folder: Path, shard: int = 0, shards: int = 1) -> None:
        self._catalog, self._files = catalog, BlockFiles(folder / f"shard-{shard}" if shard else folder)
        self._shard, self._shards = shard, shards
        self._blocks: dict[str, IndexBlock] = {}
        self._index: Index = ()
        self._revision = self._tidy_revision = ""
        self._updating = asyncio.Lock()
        self._tidied = asyncio.Event()

    async def current(self, *, patience: float = WAIT_SECONDS) -> tuple[Index, str]:
        """An index of all that was committed before this call, and the catalog's revision then."""
        self._tidied.clear()
        if found := await self._catch_up():
            return found
        with suppress(TimeoutError):
            await asyncio.wait_for(self._tidied.wait(), patience)
        if found := await self._catch_up():
            return found
        raise Unavailable("The fingerprint index is being built from the database.", retry_after=5)

    async def maintain(self) -> None:
        """Run until cancelled, through any outage."""
        while True:
            try:
                await self.tidy()
            except Problem as problem:
                structlog.get_logger().debug("index not updated", cause=problem.detail)
            except Exception:
                structlog.get_logger().exception("index not updated")
            await asyncio.sleep(POLL_SECONDS)

    async def tidy(self) -> None:
        """Load or build the planned blocks, and drop all others."""
        if await asyncio.to_thread(self._files.forget_damaged):
            self._tidy_revision = ""
        async with self._catalog.reading() as connection:
            _, revision = await revisions(connection)
            if revision == self._tidy_revision == self._revision:
                return
            wanted = await asyncio.to_thread(plan, await self._entries(connection))
        # Builds have a thread of their own, so that they never hold up a query in the workers' queue.
        planned = {}
        for name, members in wanted.items():
            block = (
                self._blocks.get(name) or await asyncio.to_thread(self._files.load, name) or await self._build(members)
            )
            if block is None:
                return
            planned[name] = self._blocks[name] = block
            await asyncio.to_thread(self._files.keep, name, block)
        async with self._updating:
            self._blocks, self._revision = planned | self._blocks, ""
            await self._update()
        await asyncio.to_thread(self._files.prune, wanted)
        self._tidy_revision = revision
        self._tidied.set()

    async def _build(self, members: list[Entry]) -> IndexBlock | None:
        """None if a recording was deleted meanwhile: the next round plans without it."""
        async with self._catalog.reading() as connection:
            stored = await _peaks(connection, members)
        return await asyncio.to_thread(IndexBlock.build, stored) if len(stored) == len(members) else None

    async def _catch_up(self) -> tuple[Index, str] | None:
        async with self._catalog.reading() as connection:
            revision, recordings_revision = await revisions(connection)
        if recordings_revision != self._revision:
            async with self._updating:
                if not await self._update():
                    return None
        return self._index, revision

    async def _update(self) -> bool:
        """Index what no block holds, unless that is too much. Earlier blocks are used before later ones."""
        async with self._catalog.reading() as connection:
            _, revision = await revisions(connection)
            if revision == self._revision:
                return True
            entries = await self._entries(connection)
            held = {digest for block in self._blocks.values() for digest in block.digests}
            missing = [entry for entry in entries if entry.digest not in held]
            if sum(entry.peak_count for entry in missing) > MAX_PATCH_PEAKS:
                return False
            stored = await _peaks(connection, missing) if missing else {}
        if stored:
            self._blocks[block_name(stored)] = await asyncio.to_thread(IndexBlock.build, stored)
        self._index = assemble(self._blocks.values(), {entry.digest: entry.song_id for entry in entries})
        self._blocks = {block_name(part.block.digests): part.block for part in self._index}
        self._revision = revision
        return True

    async def _entries(self, connection: AsyncConnection) -> list[Entry]:
        """This shard's recordings, numbered without the gaps that the others' leave, so that blocks stay full."""
        is_own = (recordings.c.format == FORMAT) & (recordings.c.id % self._shards == self._shard)
        rows = await connection.execute(sa.select(*recordings.c[Entry._fields]).where(is_own).order_by(recordings.c.id))
        return [Entry(row.id // self._shards, *row[1:]) for row in rows]


async def _peaks(connection: AsyncConnection, entries: Sequence[Entry]) -> dict[str, Peaks]:
    chosen = is_among(recordings.c.digest, (entry.digest for entry in entries))
    rows = await connection.execute(sa.select(*recordings.c["digest", "peaks"]).where(chosen))
    stored = {row.digest: row.peaks for row in rows}
    return {entry.digest: Peaks.from_bytes(stored[entry.digest]) for entry in entries if entry.digest in stored}
