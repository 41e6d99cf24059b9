"""Naming the song in a clip, or every song in a film."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query

from tonearm_identify.routes.parameters import Audio, Engine
from tonearm_shared.contract.identify import CueSheet, Identification
from tonearm_shared.problems import NotFound, documented
from tonearm_shared.uploads import AUDIO_PROBLEMS, audio_body

router = APIRouter(prefix="/v1/identify", tags=["identify"])
Method = Annotated[
    Literal["landmarks", "chroma"],
    Query(description="`chroma` is Identisound's method. It is far weaker, and needs `tonearm train identify` first."),
]


@router.post("", openapi_extra=audio_body(), responses=documented(*AUDIO_PROBLEMS, NotFound))
async def identify(audio: Audio, engine: Engine, method: Method = "landmarks") -> Identification:
    """Name the enrolled song that a clip comes from, and its films, under noise, speech or another tempo or key."""
    return await (engine.identify_by_chroma(audio) if method == "chroma" else engine.identify(audio))


@router.post("/scan", openapi_extra=audio_body(), responses=documented(*AUDIO_PROBLEMS))
async def scan(audio: Audio, engine: Engine) -> CueSheet:
    """Every enrolled song in a recording of up to four hours, with its start and end.

    Through the gateway, `?format=csv`, `xlsx`, `cue` or `tracklist` answers as `/v1/export` does.
    """
    return await engine.scan(audio)
