"""Live or studio, from the sound of a recording."""

from pathlib import Path

from tonearm_liveness.crowd import crowd_steps
from tonearm_liveness.evidence import PEAK_STEPS, Weighing, cues, is_steady, without_silence
from tonearm_liveness.features import STEP_SECONDS
from tonearm_liveness.listening import Heard, listen
from tonearm_liveness.titles import says_live
from tonearm_liveness.verdict import is_live, is_outlier
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.common import Reason
from tonearm_shared.contract.liveness import CrowdSpan, LivenessResult
from tonearm_shared.models.cards import Card
from tonearm_shared.models.onnx import open_session

NETWORK, WEIGHING, GOLDEN = "crowd.onnx", "weighing.json", "golden.json"
MIN_SECONDS = 3


def crowd_spans(heard: Heard, duration: float) -> list[CrowdSpan]:
    def seconds(step: int) -> float:
        return duration if step == len(heard.crowd) else round(step * STEP_SECONDS, 2)

    return [CrowdSpan(start=seconds(start), end=seconds(stop)) for start, stop in crowd_steps(heard.crowd)]


class SoundModel:
    def __init__(self, folder: Path, card: Card) -> None:
        self.card = card
        self.network = open_session(folder / NETWORK)
        self.weighing = Weighing.model_validate_json((folder / WEIGHING).read_bytes())

    def hear(self, recording: Recording) -> LivenessResult:
        probability, crowd, reason = self._weigh(recording)
        live = None if probability is None else is_live(probability)
        if crowd and not live:
            live = None  # a crowd that is too doubtful for one verdict still rules out the other
        title_live = says_live(recording.info.tags.title, recording.info.tags.album)
        return LivenessResult(
            live=live,
            probability=probability,
            title_live=title_live,
            outlier=is_outlier(live, title_live),
            crowd=crowd,
            reason=reason or ("uncertain" if live is None else None),
            model=self.card.ref,
        )

    def _weigh(self, recording: Recording) -> tuple[float | None, list[CrowdSpan], Reason | None]:
        if reason := recording.reason(MIN_SECONDS):
            return None, [], reason
        heard = listen(self.network, recording)
        audible = without_silence(heard)
        if len(audible.crowd) < PEAK_STEPS:
            return None, [], "too_short"
        if is_steady(audible):
            return None, [], "not_music"
        return round(self.weighing.probability(cues(audible)), 4), crowd_spans(heard, recording.duration), None
