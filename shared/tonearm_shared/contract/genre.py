"""The answer of POST /v1/genre."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from tonearm_shared.contract.common import ModelRef, Reason

EXAMPLE: dict[str, Any] = {
    "genre": "rock",
    "reason": None,
    "probabilities": {"rock": 0.81, "metal": 0.12, "pop": 0.04, "blues": 0.02, "country": 0.01},
    "style": "punk",
    "tags": {"rock": 0.44, "punk": 0.31, "alternative": 0.2},
    "timeline": [{"start": 0, "end": 30, "genre": "rock", "probability": 0.81, "reason": None}],
    "model": {"name": "default", "version": "5d41402abc4b"},
}


class GenreSpan(BaseModel):
    start: float
    end: float
    genre: str | None = None
    probability: float | None = Field(None, description="Of the likeliest class, also when that is too low to name.")
    reason: Reason | None = None


class GenreResult(BaseModel):
    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLE]})

    genre: str | None = None
    reason: Reason | None = Field(None, description="Why `genre` is null.")
    probabilities: dict[str, float] = Field({}, description="Every class, likeliest first. Empty if there is no music.")
    style: str | None = Field(None, description="The strongest tag that names a style, such as `electronic` or `folk`.")
    tags: dict[str, float] = Field({}, description="The ten likeliest of musicnn's 50 Last.fm tags, each from 0 to 1.")
    timeline: list[GenreSpan] = Field([], description="Spans of about 30 s that tile the recording.")
    model: ModelRef
