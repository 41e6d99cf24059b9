"""The gateway's answers, with each service's part in its own type."""

from pydantic import BaseModel

from tonearm_genre.schemas import GenreResult
from tonearm_hits.schemas import Ranking
from tonearm_identify.schemas import Identification
from tonearm_liveness.schemas import LivenessResult
from tonearm_segments.schemas import SegmentsResult
from tonearm_shared.problems import ProblemBody
from tonearm_shared.schemas import AudioInfo


class Analysis(BaseModel):
    """A service's part is None if it was left out, or if it failed and has its problem in `errors`."""

    audio: AudioInfo
    genre: GenreResult | None = None
    segments: SegmentsResult | None = None
    liveness: LivenessResult | None = None
    identify: Identification | None = None
    hits: Ranking | None = None
    errors: dict[str, ProblemBody] = {}
