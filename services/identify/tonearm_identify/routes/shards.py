"""What one shard asks of another. The gateway does not pass these routes on.

Their work has threads of its own: every worker of this shard may be waiting for the shard that asks.
"""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from tonearm_identify.index.shards import CANDIDATES, PeaksMessage, SearchMessage
from tonearm_identify.matching.candidates import LocalFinder
from tonearm_identify.matching.copies import songs_with_copy
from tonearm_identify.matching.peaks import Peaks
from tonearm_identify.routes.parameters import Engine
from tonearm_shared.contract.registry import SHARD_PREFIX
from tonearm_shared.problems import NotFound

router = APIRouter(prefix=SHARD_PREFIX + "{shard}/{shards}", include_in_schema=False)


async def own_part(shard: int, shards: int, engine: Engine) -> LocalFinder:
    if shards == 1 or (shard, shards) != (engine.settings.shard, engine.settings.shards):
        raise NotFound(f"This is not shard {shard} of {shards}.")
    index, _ = await engine.index.current()
    return LocalFinder(index, shards)


Part = Annotated[LocalFinder, Depends(own_part)]


@router.post("/candidates")
async def shard_candidates(request: Request, part: Part) -> Response:
    message = SearchMessage.model_validate_json(await request.body())
    found = await asyncio.to_thread(lambda: CANDIDATES.dump_json(part.candidates(message.window(), message.search)))
    return Response(found, media_type="application/json")


@router.post("/peaks/{digest}")
async def shard_peaks(digest: str, part: Part) -> Response:
    return Response(PeaksMessage(peaks=part.peaks(digest).to_bytes()).model_dump_json(), media_type="application/json")


@router.post("/copies")
async def shard_copies(request: Request, part: Part) -> list[int]:
    message = PeaksMessage.model_validate_json(await request.body())
    return await asyncio.to_thread(songs_with_copy, part.index, Peaks.from_bytes(message.peaks))
