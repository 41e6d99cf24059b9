"""The service's two models: one for sound and one for tables."""

from collections.abc import Collection, Iterator
from typing import Any

from tonearm_liveness.outliers import FeatureModel
from tonearm_liveness.sound import FORMAT, SHIPPED, SoundModel
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.analysis import Answers
from tonearm_shared.contract.common import ModelRef
from tonearm_shared.contract.liveness import LivenessResult
from tonearm_shared.engine import Engine
from tonearm_shared.models.cards import Card
from tonearm_shared.models.store import ModelStore
from tonearm_shared.tables import Table

SOUND_MODEL, FEATURE_MODEL = "live-sound", "live-features"


class LivenessEngine(Engine):
    name = "liveness"

    def load(self) -> None:
        self.sound = ModelStore(SHIPPED, self.own_models, SoundModel, FORMAT)
        self.features = ModelStore(SHIPPED, self.own_models, FeatureModel)
        self.sound.get(SOUND_MODEL)
        self.features.get(FEATURE_MODEL)

    def cards(self) -> list[Card]:
        return self.sound.cards()

    async def analyze(self, recording: Recording, wanted: Collection[str]) -> Answers:
        return Answers(audio=recording.info, liveness=await self.workers.run(self.judge_recording, recording))

    def judge_recording(self, recording: Recording) -> LivenessResult:
        return self.sound.get(SOUND_MODEL).judge(recording)

    def judge_table(self, table: Table) -> tuple[Iterator[list[dict[str, Any]]], ModelRef]:
        model = self.features.get(FEATURE_MODEL)
        return model.judge(table, self.workers), model.card.ref
