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
from tonearm_shared.tables import Table
from tonearm_shared.tables.http import table_body, table_of, table_reply, table_responses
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
    return await runtime.workers.run(engine.hear, recording)


@router.post(
    "/v1/liveness/outliers",
    response_model=LivenessOutliers,
    openapi_extra=table_body(COLUMNS, EXAMPLE_TRACKS),
    responses=table_responses(),
)
async def outliers(
    request: Request, table: Annotated[Table, Depends(table_of(COLUMNS))], engine: Engine, runtime: CurrentRuntime
) -> Response:
    """Find unmarked live tracks, and wrongly marked ones, in a table of Spotify's audio features.

    Spotify's column names and Exportify's both work, and any value may be missing.
    """
    rows, model = await runtime.workers.run(engine.judge, table)
    return await runtime.workers.run(table_reply, request, list(TrackLiveness.model_fields), rows, model=model)


SERVICE = Service(LivenessEngine, router)
