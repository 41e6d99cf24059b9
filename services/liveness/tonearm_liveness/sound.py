"""Live or studio, from the sound of a recording."""

from pathlib import Path

from onnxruntime import InferenceSession

from tonearm_liveness import format1
from tonearm_liveness.crowd import crowd_spans
from tonearm_liveness.encoder import embed, examine
from tonearm_liveness.evidence import PEAK_STEPS, Calibration, Evidence
from tonearm_liveness.features import HOP, STEP_SECONDS
from tonearm_liveness.screening import Activations, screen
from tonearm_liveness.titles import says_live
from tonearm_liveness.verdict import BY_SOUND, USUAL, explain, is_live, is_outlier
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.common import Reason
from tonearm_shared.contract.liveness import CrowdSpan, LivenessResult
from tonearm_shared.models.cards import Card
from tonearm_shared.models.onnx import open_session
from tonearm_shared.music import is_music

FORMAT = 2
SHIPPED = Path(__file__).with_name("models")
ENCODER, ENCODER_WEIGHTS = "whisper", "encoder.onnx"
SCREEN, HEAD, CALIBRATION = "crowd.onnx", "head.onnx", "calibration.json"
MIN_SECONDS = 3
SUREST = 0.99
OVATION_SHARE = 0.3  # of what sounds: with so much of an audience, a clip that is not music still gets an answer
ENDED_DB = -8  # in the last step that sounds; music in full flow has about 10


def open_encoder() -> InferenceSession:
    return open_session(SHIPPED / "parts" / ENCODER / ENCODER_WEIGHTS)


class SoundModel:
    def __init__(self, folder: Path, card: Card) -> None:
        self.card, self.network, self.hop = card, open_session(folder / SCREEN), HOP
        self.thresholds = BY_SOUND
        self.weighing: format1.Format1Calibrator | None = None
        if card.format == 1:
            self.hop, self.thresholds = format1.HOP, USUAL
            self.weighing = format1.Format1Calibrator.model_validate_json((folder / format1.WEIGHING).read_bytes())
        else:
            self.encoder, self.head = open_encoder(), open_session(folder / HEAD)
            self.calibration = Calibration.model_validate_json((folder / CALIBRATION).read_bytes())

    def judge(self, recording: Recording) -> LivenessResult:
        if reason := recording.reason(MIN_SECONDS):
            return self._result(recording, reason)
        activations = screen(self.network, recording, self.hop)
        if (audible_steps := activations.audible.sum()) < PEAK_STEPS:
            return self._result(recording, "too_short")
        evidence = self._weigh(recording, activations)
        probability = round(min(evidence.probability, SUREST), 4)
        crowd = crowd_spans(evidence.crowd, recording.duration)
        live = is_live(probability, self.thresholds, crowd=bool(crowd))
        ovation = sum(span.end - span.start for span in crowd) >= OVATION_SHARE * audible_steps * STEP_SECONDS
        if not (live and ovation) and not is_music(recording):
            return self._result(recording, "not_music")
        ends = activations.level_db[activations.audible][-1] < ENDED_DB
        explanation = explain(live, probability, crowd=bool(crowd), ends=ends)
        return self._result(recording, "uncertain" if live is None else None, live, probability, crowd, explanation)

    def _weigh(self, recording: Recording, activations: Activations) -> Evidence:
        if self.weighing:
            return self.weighing.weigh(activations)
        embeddings = embed(self.encoder, recording, activations)
        return self.calibration.weigh(activations, embeddings, examine(self.head, activations, embeddings))

    def _result(
        self,
        recording: Recording,
        reason: Reason | None,
        live: bool | None = None,
        probability: float | None = None,
        crowd: list[CrowdSpan] | None = None,
        explanation: str | None = None,
    ) -> LivenessResult:
        title_live = says_live(recording.info.tags.title, recording.info.tags.album)
        return LivenessResult(
            live=live,
            probability=probability,
            explanation=explanation,
            title_live=title_live,
            outlier=is_outlier(live, title_live),
            crowd=crowd or [],
            reason=reason,
            model=self.card.ref,
        )
