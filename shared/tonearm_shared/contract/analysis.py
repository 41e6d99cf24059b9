"""All that the services say of one recording."""

from pydantic import BaseModel, Field

from tonearm_shared.contract.common import AudioInfo
from tonearm_shared.contract.events import SoundEvents
from tonearm_shared.contract.genre import Embedding, FeaturesResult, GenreResult
from tonearm_shared.contract.hits import Ranking
from tonearm_shared.contract.identify import CueSheet, Identification
from tonearm_shared.contract.library import Signature
from tonearm_shared.contract.liveness import LivenessResult
from tonearm_shared.contract.segments import SegmentsResult
from tonearm_shared.problems import ProblemBody


class Analysis(BaseModel):
    """Each key holds what its own route returns. It is null if it was left out, or failed and is in `errors`."""

    audio: AudioInfo
    genre: GenreResult | None = None
    features: FeaturesResult | None = None
    segments: SegmentsResult | None = None
    liveness: LivenessResult | None = None
    identify: Identification | None = None
    hits: Ranking | None = None
    events: SoundEvents | None = Field(
        None, description="Absent unless `include` names it.", exclude_if=lambda events: events is None
    )
    errors: dict[str, ProblemBody] = Field({}, description="The problem of each answer that failed.")


class Answers(Analysis):
    """With the answers that are not part of /v1/analyze."""

    scan: CueSheet | None = None
    embedding: Embedding | None = None
    signature: Signature | None = None
