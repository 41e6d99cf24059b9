"""A job as its owner sees it."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.contract.identify import CueSheet
from tonearm_shared.problems import ProblemBody

Kind = Literal["analyze", "scan"]


class JobCreated(BaseModel):
    id: UUID


class JobSummary(BaseModel):
    id: UUID
    kind: Kind
    name: str | None = Field(None, description="Of the uploaded file.", examples=["film.mkv"])
    status: Literal["queued", "running", "done", "failed"]
    progress: float = Field(ge=0, le=1)
    created: datetime
    finished: datetime | None


class Job(JobSummary):
    result: CueSheet | Analysis | None = Field(
        description="What /v1/identify/scan or /v1/analyze returns, once done.", union_mode="left_to_right"
    )
    error: ProblemBody | None = Field(description="Why it failed.")
