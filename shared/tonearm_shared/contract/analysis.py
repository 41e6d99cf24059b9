"""The gateway's answers, with each service's part in its own type."""

from pydantic import BaseModel

from tonearm_shared.contract.common import AudioInfo
from tonearm_shared.contract.genre import GenreResult
from tonearm_shared.contract.hits import Ranking
from tonearm_shared.contract.identify import Identification
from tonearm_shared.contract.liveness import LivenessResult
from tonearm_shared.contract.segments import SegmentsResult
from tonearm_shared.problems import ProblemBody


class Analysis(BaseModel):
    """A service's part is None if it was left out, or if it failed and has its problem in `errors`."""

    audio: AudioInfo
    genre: GenreResult | None = None
    segments: SegmentsResult | None = None
    liveness: LivenessResult | None = None
    identify: Identification | None = None
    hits: Ranking | None = None
    errors: dict[str, ProblemBody] = {}
