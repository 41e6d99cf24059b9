"""POST /v1/segments."""

from typing import Annotated

from fastapi import APIRouter, Depends

from tonearm_segments.engine import SegmentsEngine
from tonearm_segments.spectra.spectrogram import RATE
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.segments import SegmentsResult
from tonearm_shared.problems import documented
from tonearm_shared.service import Service, current_engine
from tonearm_shared.uploads import AUDIO_PROBLEMS, audio_body, recording_at

router = APIRouter(tags=["segments"])
Audio = Annotated[Recording, Depends(recording_at(RATE))]
Engine = Annotated[SegmentsEngine, Depends(current_engine)]


@router.post("/v1/segments", openapi_extra=audio_body(), responses=documented(*AUDIO_PROBLEMS))
async def segments(recording: Audio, engine: Engine) -> SegmentsResult:
    """Sections, beats, bars, beat grid, tempo, key and loudness.

    Sections that sound alike share a label, and each has its own tempo, key and loudness. Music with no beat still
    gets sections, with a null tempo and the reason `no_beat`; speech and noise get `not_music`.
    With `?format=`, it answers as `/v1/export` does.
    """
    return await engine.segments(recording)


SERVICE = Service(SegmentsEngine, router)
