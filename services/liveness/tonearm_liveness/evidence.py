"""What a whole recording says about an audience, and the probability that follows from it."""

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from tonearm_liveness.features import STEP_SECONDS
from tonearm_liveness.listening import Heard

Scores = NDArray[np.float64]

PEAK_STEPS = 5
EDGE_STEPS = round(15 / STEP_SECONDS)
AUDIBLE_DB = -42  # in a step's loudest band
AUDIBLE_BAND_DB = 35  # below the loudest band
STEADY_DB = 1.1  # from step to step; noise moves by about 0.8
FAINT_DB = 0  # in a step's loudest band; some 10 dB under the track's usual level
DOUBT_PER_DB = 0.3  # logits
STAGE_ALONE = -0.4  # log-odds, short of a verdict
SUREST = 0.99


def without_silence(heard: Heard) -> Heard:
    """Gaps and padding are no evidence, and must not move the track's edges."""
    kept = heard.bands_db.max(axis=1) > AUDIBLE_DB
    return Heard(heard.crowd[kept], heard.textures[kept], heard.bands_db[kept])


def is_steady(heard: Heard) -> bool:
    """Whether the spectrum keeps its shape, as that of a drone or of noise does even while it swells or fades."""
    usual = np.median(heard.bands_db, axis=0)
    bands = heard.bands_db[:, usual > usual.max() - AUDIBLE_BAND_DB]
    change = np.diff(bands - bands.mean(axis=1, keepdims=True), axis=0)
    return bool(np.percentile(np.abs(change).mean(axis=1), 75) < STEADY_DB)


def crowd_peak(heard: Heard) -> float:
    """The clearest two seconds of crowd. Audiences are loudest at a track's start and end, so those count in full."""
    # Hiss, wind and a cymbal's tail pass for a faint crowd, but seldom for a loud one.
    doubt = DOUBT_PER_DB * np.maximum(FAINT_DB - heard.bands_db.max(axis=1), 0)
    smooth = np.convolve(heard.crowd - doubt, np.ones(PEAK_STEPS) / PEAK_STEPS, "valid")
    middle = smooth[EDGE_STEPS:-EDGE_STEPS]
    # A longer middle has more chances to sound like a crowd by accident.
    middle -= np.log1p(len(middle) / EDGE_STEPS)
    return float(smooth.max())


def cues(heard: Heard) -> Scores:
    """The crowd's peak, then the track's mean of each texture."""
    return np.append(crowd_peak(heard), heard.textures.mean(axis=0, dtype=float))


def either_sign(crowd: Scores, stage: Scores, peak: Scores) -> Scores:
    """Log-odds from those of two signs. Their odds add, so that neither can veto the other.

    Some twenty live artists are too few to trust a stage's sound alone: it can be no surer than the crowd's peak.
    """
    return np.asarray(np.logaddexp(crowd, np.minimum(stage, np.maximum(peak, STAGE_ALONE))))


class Weighing(BaseModel):
    """The log-odds of the two signs of a live recording: a clear crowd, and the sound of a stage."""

    crowd_slope: float
    crowd_bias: float
    stage_weights: list[float]
    stage_bias: float

    def probability(self, cues: Scores) -> float:
        crowd = self.crowd_slope * cues[0] + self.crowd_bias
        stage = cues @ np.array(self.stage_weights) + self.stage_bias
        return min(float(1 / (1 + np.exp(-either_sign(crowd, stage, cues[0])))), SUREST)
