"""A job as its owner sees it."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from tonearm_shared.problems import ProblemBody

Kind = Literal["analyze", "scan"]


class JobCreated(BaseModel):
    id: UUID


class Job(BaseModel):
    id: UUID
    kind: Kind
    status: Literal["queued", "running", "done", "failed"]
    progress: float = Field(ge=0, le=1)
    result: dict[str, Any] | None = Field(description="What /v1/analyze or /v1/identify/scan returns, once done.")
    error: ProblemBody | None = Field(description="Why it failed.")
    created: datetime
    finished: datetime | None
