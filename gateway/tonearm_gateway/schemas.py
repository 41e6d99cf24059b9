"""The gateway's own answers."""

from typing import Any

from pydantic import BaseModel, Field

from tonearm_shared.problems import ProblemBody
from tonearm_shared.schemas import AudioInfo

Answer = dict[str, Any]


class Analysis(BaseModel):
    """Each key holds what that service's own route returns. It is null if the service failed or was left out."""

    audio: AudioInfo
    genre: Answer | None = None
    segments: Answer | None = None
    liveness: Answer | None = None
    identify: Answer | None = None
    hits: Answer | None = None
    errors: dict[str, ProblemBody] = Field({}, description="The problem of each service that failed.")
