"""POST /v1/genre and POST /v1/features."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query

from tonearm_genre.engine import DEFAULT_MODEL, GenreEngine
from tonearm_genre.patches import RATE
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.genre import FeaturesResult, GenreResult
from tonearm_shared.problems import NotFound, documented
from tonearm_shared.runtime import CurrentRuntime
from tonearm_shared.service import Service, current_engine
from tonearm_shared.uploads import AUDIO_PROBLEMS, audio_body, recording_at

router = APIRouter(tags=["genre"])


@router.post("/v1/genre", openapi_extra=audio_body(), responses=documented(*AUDIO_PROBLEMS, NotFound))
async def genre(
    recording: Annotated[Recording, Depends(recording_at(RATE))],
    engine: Annotated[GenreEngine, Depends(current_engine)],
    runtime: CurrentRuntime,
    model: Annotated[str, Query(description="A model made by `tonearm train genre`.")] = DEFAULT_MODEL,
) -> GenreResult:
    """The genre with calibrated probabilities, the subgenre of electronic music, tags and a timeline.

    `genre` is null, with a `reason`, for silence, a clip under 2 s, speech or noise, and music that fits no class
    well. For such music, read `style` and `tags`.
    """
    return await runtime.workers.run(engine.classify, recording, model)


@router.post("/v1/features", openapi_extra=audio_body(), responses=documented(*AUDIO_PROBLEMS))
async def features(
    recording: Annotated[Recording, Depends(recording_at(RATE))],
    engine: Annotated[GenreEngine, Depends(current_engine)],
) -> FeaturesResult:
    """Estimates of danceability, energy, valence and the rest on Spotify's scales, and four moods.

    Speech gets only its `speechiness`. At the gateway, `?format=audio-features` gives Spotify's whole object.
    """
    found = (await engine.analyze(recording, ["features"])).features
    assert found
    return found


SERVICE = Service(GenreEngine, router)
