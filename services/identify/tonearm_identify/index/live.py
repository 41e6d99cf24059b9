"""Keeps one replica's index equal to the database."""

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
from tonearm_identify.index.files import SegmentFiles
from tonearm_identify.index.layout import Entry, plan, segment_name
from tonearm_identify.index.segment import Index, Segment, assemble
from tonearm_identify.matching.peaks import FORMAT, Peaks
from tonearm_shared.problems import Problem, Unavailable

POLL_SECONDS = 2.0
MAX_PATCH_PEAKS = 1_500_000  # about 200 songs, which a request may index for itself in under a second
WAIT_SECONDS = 10.0


class LiveIndex:
    """A request indexes just the recordings that are new; `maintain` merges, saves and drops segments behind it."""

    def __init__(self, catalog: Catalog, folder: Path) -> None:
        self._catalog, self._files = catalog, SegmentFiles(folder)
        self._segments: dict[str, Segment] = {}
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
        """Load or build the planned segments, and drop all others."""
        async with self._catalog.reading() as connection:
            _, revision = await revisions(connection)
            if revision == self._tidy_revision == self._revision:
                return
            blocks = await asyncio.to_thread(plan, await _entries(connection))
        # Builds have a thread of their own, so that they never hold up a query in the workers' queue.
        planned = {}
        for name, block in blocks.items():
            segment = self._segments.get(name)
            if segment is None or not segment.is_mapped:
                segment = await asyncio.to_thread(self._files.load, name) or await self._build(name, block, segment)
            if segment is None:
                return
            planned[name] = self._segments[name] = segment
        async with self._updating:
            self._segments, self._revision = planned | self._segments, ""
            await self._update()
        await asyncio.to_thread(self._files.prune, blocks)
        self._tidy_revision = revision
        self._tidied.set()

    async def _build(self, name: str, block: list[Entry], in_memory: Segment | None) -> Segment | None:
        """None if a recording was deleted meanwhile: the next round plans without it."""
        if in_memory is None:
            async with self._catalog.reading() as connection:
                stored = await _peaks(connection, block)
            if len(stored) < len(block):
                return None
            in_memory = await asyncio.to_thread(Segment.build, stored)
        return await asyncio.to_thread(self._files.keep, name, in_memory)

    async def _catch_up(self) -> tuple[Index, str] | None:
        async with self._catalog.reading() as connection:
            revision, recordings_revision = await revisions(connection)
        if recordings_revision != self._revision:
            async with self._updating:
                if not await self._update():
                    return None
        return self._index, revision

    async def _update(self) -> bool:
        """Index what no segment holds, unless that is too much. Earlier segments are used before later ones."""
        async with self._catalog.reading() as connection:
            _, revision = await revisions(connection)
            if revision == self._revision:
                return True
            entries = await _entries(connection)
            held = {digest for segment in self._segments.values() for digest in segment.digests}
            missing = [entry for entry in entries if entry.digest not in held]
            if sum(entry.peak_count for entry in missing) > MAX_PATCH_PEAKS:
                return False
            stored = await _peaks(connection, missing) if missing else {}
        if stored:
            self._segments[segment_name(stored)] = await asyncio.to_thread(Segment.build, stored)
        self._index = assemble(self._segments.values(), {entry.digest: entry.song_id for entry in entries})
        self._segments = {segment_name(part.segment.digests): part.segment for part in self._index}
        self._revision = revision
        return True


async def _entries(connection: AsyncConnection) -> list[Entry]:
    wanted = sa.select(*recordings.c[Entry._fields]).where(recordings.c.format == FORMAT).order_by(recordings.c.id)
    return [Entry(*row) for row in await connection.execute(wanted)]


async def _peaks(connection: AsyncConnection, entries: Sequence[Entry]) -> dict[str, Peaks]:
    chosen = is_among(recordings.c.digest, (entry.digest for entry in entries))
    rows = await connection.execute(sa.select(*recordings.c["digest", "peaks"]).where(chosen))
    stored = {row.digest: row.peaks for row in rows}
    return {entry.digest: Peaks.from_bytes(stored[entry.digest]) for entry in entries if entry.digest in stored}
