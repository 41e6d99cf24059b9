"""Lists of tracks as files."""

from collections.abc import AsyncIterator, Sequence
from typing import Any

from fastapi import Response
from fastapi.responses import StreamingResponse

from tonearm_library import playlists
from tonearm_library.engine import LibraryEngine
from tonearm_library.reading import packed_analyses, read_tracks
from tonearm_library.routes.parameters import MAX_PAGE_ITEMS, TrackQuery
from tonearm_shared.contract.tracks import Track
from tonearm_shared.exports import COLLECTIONS
from tonearm_shared.exports.collection import PLAYLIST
from tonearm_shared.problems import TooLarge

MAX_COLLECTION_TRACKS = 25_000  # such a file is put together in memory
BYTES = {"schema": {"type": "string", "format": "binary"}}
AS_FILE: dict[int | str, dict[str, Any]] = {
    200: {"content": dict.fromkeys(["application/octet-stream", *playlists.MEDIA_TYPES.values()], BYTES)}
}

Blocks = AsyncIterator[Sequence[Track]]


async def blocks_of(engine: LibraryEngine, ids: Sequence[int]) -> Blocks:
    """Each in a transaction of its own, so that a slow reader holds no connection."""
    for start in range(0, len(ids), MAX_PAGE_ITEMS):
        async with engine.store.reading() as connection:
            block = await read_tracks(connection, ids[start : start + MAX_PAGE_ITEMS])
        yield block


async def one_block(tracks: Sequence[Track]) -> Blocks:
    yield tracks


async def as_file(engine: LibraryEngine, query: TrackQuery, blocks: Blocks, kind: type[Track] = Track) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="tracks{playlists.SUFFIXES[query.format]}"'}
    media_type = playlists.MEDIA_TYPES[query.format]
    if query.format in COLLECTIONS:
        return Response(await _collection(engine, query, blocks), headers=headers, media_type=media_type)

    def text_of(block: Sequence[Track]) -> str:
        if query.format == "csv":
            return "".join(playlists.csv_text(block, kind, header=False))
        return "".join(playlists.m3u8_entry(track, query.folder, query.relative_to) for track in block if track.paths)

    async def pieces() -> AsyncIterator[str]:
        is_table = query.format == "csv"
        yield next(playlists.csv_text([], kind, header=True)) if is_table else playlists.m3u8_head(query.name)
        async for block in blocks:
            yield await engine.workers.run(text_of, block)

    return StreamingResponse(pieces(), headers=headers, media_type=media_type)


async def _collection(engine: LibraryEngine, query: TrackQuery, blocks: Blocks) -> str:
    tracks: list[Track] = []
    async for block in blocks:
        tracks += block
        if len(tracks) > MAX_COLLECTION_TRACKS:
            raise TooLarge(f"A {query.format} file holds at most {MAX_COLLECTION_TRACKS:,} tracks. Add a filter.")
    async with engine.store.reading() as connection:
        packed = await packed_analyses(connection, [track.id for track in tracks])
    name = query.name or PLAYLIST
    return await engine.workers.run(playlists.collection, query.format, tracks, packed, name, query.folder)
