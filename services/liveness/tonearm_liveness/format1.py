"""Sound models of format 1, as users trained them with release 0.1: one network, and weights on what it finds."""

import numpy as np
from pydantic import BaseModel
from scipy.special import expit

from tonearm_liveness.evidence import Evidence, crowd_peak
from tonearm_liveness.screening import Activations

WEIGHING = "weighing.json"
HOP = 256  # samples
DOUBT_PER_DB = 0.3  # logits, for a step that is fainter than 0 dB
STAGE_ALONE = -0.4  # log-odds, short of a verdict


class Format1Calibrator(BaseModel):
    """The log-odds of two signs, whose odds add: a clear crowd, and the sound of a stage."""

    crowd_slope: float
    crowd_bias: float
    stage_weights: list[float]
    stage_bias: float

    def weigh(self, activations: Activations) -> Evidence:
        audible = activations.audible
        peak = crowd_peak((activations.crowd + DOUBT_PER_DB * np.minimum(activations.level_db, 0))[audible])
        stage = np.append(peak, activations.textures[audible].mean(axis=0)) @ self.stage_weights + self.stage_bias
        odds = np.logaddexp(self.crowd_slope * peak + self.crowd_bias, min(stage, max(peak, STAGE_ALONE)))
        return Evidence(float(expit(odds)), activations.crowd)
