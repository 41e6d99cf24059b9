"""The liveness service."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from tonearm_liveness.engine import LivenessEngine
from tonearm_liveness.features import RATE
from tonearm_liveness.tracks import COLUMNS
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.liveness import LivenessOutliers, LivenessResult, TrackLiveness
from tonearm_shared.problems import documented
from tonearm_shared.runtime import CurrentRuntime
from tonearm_shared.service import Service, current_engine
from tonearm_shared.tables.http import KeepColumnsQuery, receive_table, table_body, table_responses
from tonearm_shared.tables.replies import table_reply
from tonearm_shared.uploads import AUDIO_PROBLEMS, TAG_FIELDS, audio_body, recording_at

EXAMPLE_TRACKS = [
    {"id": "1", "name": "Encore", "liveness": 0.96, "energy": 0.93, "danceability": 0.35, "duration_ms": 372000},
    {"id": "2", "name": "Opener - Live", "liveness": 0.07, "energy": 0.6, "danceability": 0.8, "duration_ms": 198000},
]

Engine = Annotated[LivenessEngine, Depends(current_engine)]
router = APIRouter(tags=["liveness"])


@router.post("/v1/liveness", openapi_extra=audio_body(**TAG_FIELDS), responses=documented(*AUDIO_PROBLEMS))
async def liveness(
    recording: Annotated[Recording, Depends(recording_at(RATE))], engine: Engine, runtime: CurrentRuntime
) -> LivenessResult:
    """Whether a recording was made before an audience, where the crowd is heard, and whether its title agrees."""
    return await runtime.workers.run(engine.judge_recording, recording)


@router.post(
    "/v1/liveness/outliers",
    response_model=LivenessOutliers,
    openapi_extra=table_body(COLUMNS, EXAMPLE_TRACKS),
    responses=table_responses(),
)
async def outliers(
    request: Request, engine: Engine, runtime: CurrentRuntime, keep_columns: KeepColumnsQuery = False
) -> Response:
    """Find unmarked live tracks, and wrongly marked ones, in a table of Spotify's audio features.

    The columns of Spotify, of Exportify in any language and of `tonearm analyze` all work. Any value may be missing.
    """
    table = await receive_table(request, COLUMNS, keep_others=keep_columns)
    blocks, model = await runtime.workers.run(engine.judge_table, table)
    return await table_reply(request, TrackLiveness.model_fields, blocks, model, table.others)


SERVICE = Service(LivenessEngine, router)
