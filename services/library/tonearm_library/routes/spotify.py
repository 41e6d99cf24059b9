"""The four endpoints that Spotify withdrew. Their shapes are Spotify's to document, so OpenAPI leaves them out."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_library.columns import unpack
from tonearm_library.reading import packed_analyses, read_whole
from tonearm_library.routes.parameters import Engine
from tonearm_library.spotify.objects import ANY_ID, resolve
from tonearm_library.spotify.recommendations import recommend
from tonearm_shared.contract.registry import SPOTIFY_PREFIX
from tonearm_shared.exports.audio_features import audio_features
from tonearm_shared.exports.spotify import spotify
from tonearm_shared.problems import BadRequest, NotFound

MAX_IDS = 100
NOT_FOUND = "analysis not found"  # Spotify's own words

router = APIRouter(prefix=SPOTIFY_PREFIX, include_in_schema=False)
Document = dict[str, Any]


async def features_of(connection: AsyncConnection, ids: list[str]) -> list[Document | None]:
    known = await resolve(connection, ids)
    packed = await packed_analyses(connection, list(known.values()))
    analyses = {name: unpack(packed[track_id]) for name, track_id in known.items()}
    usable = {name: each for name, each in analyses.items() if each.features and each.segments and each.liveness}
    return [audio_features(usable[name], name) if name in usable else None for name in ids]


def checked(track_id: str) -> str:
    if not ANY_ID.fullmatch(track_id):
        raise BadRequest("invalid id")
    return track_id


@router.get("/audio-features")
@router.get("/audio-features/")
async def several_audio_features(engine: Engine, ids: Annotated[str, Query(min_length=1)]) -> Document:
    if len(names := ids.split(",")) > MAX_IDS:
        raise BadRequest("Too many ids requested")
    async with engine.store.reading() as connection:
        return {"audio_features": await features_of(connection, names)}


@router.get("/audio-features/{track_id}")
async def one_audio_features(engine: Engine, track_id: str) -> Document:
    async with engine.store.reading() as connection:
        (found,) = await features_of(connection, [checked(track_id)])
    if not found:
        raise NotFound(NOT_FOUND)
    return found


@router.get("/audio-analysis/{track_id}")
async def audio_analysis(engine: Engine, track_id: str) -> Response:
    async with engine.store.reading() as connection:
        known = await resolve(connection, [checked(track_id)])
        track = await read_whole(connection, known[track_id], events=True) if known else None
    if not (track and track.analysis.segments):
        raise NotFound(NOT_FOUND)
    return Response(await engine.workers.run(spotify, track.analysis), media_type="application/json")


@router.get("/recommendations")
async def recommendations(
    request: Request, engine: Engine, limit: Annotated[int, Query(ge=1, le=100)] = 20
) -> Document:
    async with engine.store.reading() as connection:
        return await recommend(connection, request.query_params, limit)
