"""Lists, similar tracks and duplicates."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_library import copies, listing, similar
from tonearm_library.filters import Filters
from tonearm_library.mixing import in_mix_order
from tonearm_library.reading import read_track, read_tracks
from tonearm_library.routes.parameters import (
    MAX_PAGE_ITEMS,
    PAGE_ITEMS,
    Engine,
    Id,
    ListQuery,
    SimilarQuery,
    query_of,
    query_parameters,
)
from tonearm_library.routes.replies import AS_FILE, as_file, blocks_of, one_block
from tonearm_shared.contract.analysis import Answers
from tonearm_shared.contract.catalog import Page
from tonearm_shared.contract.tracks import NO_SEED, SIMILAR_ROUTE, Copies, Count, Similar, SimilarTrack, Track
from tonearm_shared.http.pages import next_page
from tonearm_shared.problems import Conflict, InvalidInput, TooLarge, documented

ALL = 2**31 - 2  # no limit: the query asks for one row more, and that must still be a 32-bit integer
LISTED, SEEDED = documented(InvalidInput, TooLarge), documented(InvalidInput, Conflict)

router = APIRouter(tags=["library"])
ListParameters = Annotated[ListQuery, Depends(query_of(ListQuery))]
SimilarParameters = Annotated[SimilarQuery, Depends(query_of(SimilarQuery))]


@router.get("/v1/tracks", response_model=Page[Track], openapi_extra=query_parameters(ListQuery), responses=LISTED)
async def list_tracks(request: Request, query: ListParameters, engine: Engine) -> Page[Track] | Response:
    """Filter and sort the library. With `?format=`, it answers as `/v1/tracks/export` does.

    `curl 'http://127.0.0.1:8000/v1/tracks?mood=relaxed&min_tempo=90&max_tempo=110&live=false'`
    """
    is_page = query.format == "json"
    limit = min(ALL, query.limit or (PAGE_ITEMS if is_page else ALL))
    if is_page and limit > MAX_PAGE_ITEMS:
        raise InvalidInput(f"limit: A page holds at most {MAX_PAGE_ITEMS:,} tracks.")
    async with engine.store.reading() as connection:
        ids, cursor = await listing.find(connection, list(query.conditions()), query.sort, query.cursor, limit)
        if query.order and len(ids) > MAX_PAGE_ITEMS:
            raise TooLarge(f"At most {MAX_PAGE_ITEMS:,} tracks are put in mixing order. Add a filter or a `limit`.")
        tracks = await read_tracks(connection, ids) if is_page or query.order else []
    if query.order:
        tracks = await engine.workers.run(in_mix_order, tracks)
    if is_page:
        return Page[Track](items=tracks, next=next_page(request, cursor))
    return await as_file(engine, query, one_block(tracks) if query.order else blocks_of(engine, ids))


@router.get(
    "/v1/tracks/export",
    response_class=Response,
    openapi_extra=query_parameters(ListQuery, as_file=True),
    responses=AS_FILE | LISTED,
)
async def export_tracks(request: Request, query: ListParameters, engine: Engine) -> Response:
    """All the tracks that pass the filters, as a playlist or a table. A playlist leaves out those without a path."""
    return _file(await list_tracks(request, query, engine))


@router.get("/v1/tracks/count", openapi_extra=query_parameters(Filters), responses=documented(InvalidInput))
async def count_tracks(filters: Annotated[Filters, Depends(query_of(Filters))], engine: Engine) -> Count:
    """How many tracks pass the filters."""
    async with engine.store.reading() as connection:
        return Count(tracks=await listing.count(connection, list(filters.conditions())))


@router.get("/v1/tracks/duplicates")
async def list_duplicates(
    request: Request,
    engine: Engine,
    cursor: Annotated[str, Query(pattern="^[0-9a-f]*$", description="As given in `next`.")] = "",
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE_ITEMS)] = MAX_PAGE_ITEMS,
) -> Page[Copies]:
    """Recordings that are stored more than once: in other encodings, with other tags, or at several paths."""
    async with engine.store.reading() as connection:
        groups = list((await copies.duplicates(connection, cursor, limit + 1)).items())
        ids = [track_id for _, members in groups[:limit] for track_id in members]
        tracks = {track.id: track for track in await read_tracks(connection, ids)}
    items = [Copies(tracks=[tracks[track_id] for track_id in members]) for _, members in groups[:limit]]
    return Page[Copies](items=items, next=next_page(request, groups[limit - 1][0] if groups[limit:] else None))


@router.get(
    "/v1/tracks/{track_id}/similar",
    response_model=Similar,
    openapi_extra=query_parameters(SimilarQuery),
    responses=SEEDED,
)
async def list_similar(track_id: Id, query: SimilarParameters, engine: Engine) -> Similar | Response:
    """The tracks that sound most like this one, among those that pass the filters. Its own copies are left out."""
    async with engine.store.reading() as connection:
        found = await _similar_to(connection, await similar.stored_seed(connection, track_id), query)
        if query.with_seed and not found.reason:
            found.items.insert(0, SimilarTrack(**dict(await read_track(connection, track_id)), similarity=1))
    return await _reply(engine, query, found)


@router.get(
    "/v1/tracks/{track_id}/similar/export",
    response_class=Response,
    openapi_extra=query_parameters(SimilarQuery, as_file=True),
    responses=AS_FILE | SEEDED,
)
async def export_similar(track_id: Id, query: SimilarParameters, engine: Engine) -> Response:
    """The same tracks as a playlist or a table."""
    return _file(await list_similar(track_id, query, engine))


@router.post(SIMILAR_ROUTE, response_model=Similar, include_in_schema=False)
async def list_similar_to_upload(answers: Answers, query: SimilarParameters, engine: Engine) -> Similar | Response:
    async with engine.store.reading() as connection:
        found = await _similar_to(connection, await similar.uploaded_seed(connection, engine.workers, answers), query)
    return await _reply(engine, query, found)


async def _similar_to(connection: AsyncConnection, seed: similar.Seed, query: SimilarQuery) -> Similar:
    if reason := seed.reason(mix=query.mix):
        return Similar(items=[], reason=reason)
    conditions = [*query.conditions(), *(seed.mixes_with() if query.mix else ())]
    return Similar(items=await similar.nearest(connection, seed, conditions, query.limit))


async def _reply(engine: Engine, query: SimilarQuery, found: Similar) -> Similar | Response:
    if query.order:
        found.items = await engine.workers.run(in_mix_order, found.items, keep_first=True)
    if query.format == "json":
        return found
    if found.reason:  # an empty file could not say why
        raise Conflict(NO_SEED[found.reason])
    return await as_file(engine, query, one_block(found.items), SimilarTrack)


def _file(reply: object) -> Response:
    if not isinstance(reply, Response):
        raise InvalidInput("format: Choose one of m3u8, csv, rekordbox and traktor.")
    return reply
