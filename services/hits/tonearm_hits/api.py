"""The route that ranks releases."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from tonearm_hits.engine import HitsEngine
from tonearm_hits.releases import COLUMNS, table_from_audio
from tonearm_shared.contract.hits import RankedTrack, Ranking, ranked_cells
from tonearm_shared.contract.registry import SERVICES
from tonearm_shared.problems import InvalidInput, NotFound, NotMedia
from tonearm_shared.runtime import CurrentRuntime
from tonearm_shared.service import Service, current_engine
from tonearm_shared.tables.http import (
    AS_BODY,
    DateOrderQuery,
    KeepColumnsQuery,
    receive_table,
    table_body,
    table_responses,
)
from tonearm_shared.tables.replies import table_reply
from tonearm_shared.uploads import AUDIO_PROBLEMS, TAG_FIELDS, audio_body, carries_audio, receive_recording

CONTRACT = SERVICES["hits"]
EXAMPLES = (
    {"id": "a1", "title": "Mùa Hè Mới", "artist_name": "Mỹ Tâm", "release_time": "2019-01-18", "genre": "Nhạc Trẻ"},
    {"id": "a2", "title": "Paper Moons", "artist_name": "Dua Lipa feat. Drake", "release_time": "2026-10-02"},
)
BODIES = {
    **table_body(COLUMNS, EXAMPLES)["requestBody"]["content"],
    **audio_body(**TAG_FIELDS)["requestBody"]["content"],
}

router = APIRouter(tags=["hits"])


@router.post(
    "/v1/hits/rank",
    response_model=Ranking,
    responses=table_responses(NotFound, *AUDIO_PROBLEMS),
    openapi_extra={"requestBody": {"required": True, "content": BODIES}},
)
async def rank_releases(
    request: Request,
    runtime: CurrentRuntime,
    engine: Annotated[HitsEngine, Depends(current_engine)],
    model: Annotated[str | None, Query(description="`zalo`, `hot100` or a chart of your own, for every row.")] = None,
    chart: Annotated[str | None, Query(description="Another name for `model`.")] = None,
    reasons: Annotated[bool, Query(description="Without them, a large table is answered sooner.")] = True,
    date_order: DateOrderQuery = None,
    keep_columns: KeepColumnsQuery = False,
) -> Response:
    """Predict each release's chart rank, with an 80% interval and the main reasons.

    Send a table as JSON, CSV or .xlsx, or an audio file whose tags and duration fill one row. A row goes to the chart
    that knows its artist or composer: Zalo (Vietnam, 2017 and 2018) or the Billboard Hot 100. One that fits neither is
    `out_of_market`, unless you pick a chart or its date lies in Zalo's years.
    """
    if model and chart and model != chart:
        raise InvalidInput("`model` and `chart` name different charts. Give one of them.")
    ranker = await runtime.workers.run(engine.charts.ranker, model or chart)
    if carries_audio(request):
        try:
            async with receive_recording(request, CONTRACT.rate) as recording:
                columns, others = table_from_audio(recording.info), None
        except (InvalidInput, NotMedia) as problem:
            raise type(problem)(f"{problem} {AS_BODY}") from problem
    else:
        table = await receive_table(request, ranker.columns, date_order=date_order, keep_others=keep_columns)
        columns, others = table.columns, table.others
    blocks = ranker.rank(columns, explain=reasons)
    return await table_reply(request, RankedTrack.model_fields, blocks, ranker.ref, others, ranked_cells)


SERVICE = Service(HitsEngine, router)
