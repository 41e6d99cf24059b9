"""What a whole recording says about an audience, and the probability that follows from it."""

from collections.abc import Mapping

import numpy as np
from pydantic import BaseModel

from tonearm_liveness.features import STEP_SECONDS
from tonearm_liveness.listening import Heard

PEAK_STEPS = 5
EDGE_STEPS = round(15 / STEP_SECONDS)
AUDIBLE_DB = -42  # in a step's loudest band
AUDIBLE_BAND_DB = 35  # below the loudest band
STEADY_DB = 1.1  # from step to step; noise moves by about 0.8
DECAY_FRAMES = 4
DECAY_PERCENTILE = 3


def without_silence(heard: Heard) -> Heard:
    """Gaps and padding are no evidence, and must not move the track's edges."""
    kept = heard.bands_db.max(axis=1) > AUDIBLE_DB
    return Heard(heard.crowd[kept], heard.stage[kept], heard.bands_db[kept], heard.frames_db[kept])


def is_steady(heard: Heard) -> bool:
    """Whether the spectrum keeps its shape, as that of a drone or of noise does even while it swells or fades."""
    usual = np.median(heard.bands_db, axis=0)
    bands = heard.bands_db[:, usual > usual.max() - AUDIBLE_BAND_DB]
    change = np.diff(bands - bands.mean(axis=1, keepdims=True), axis=0)
    return bool(np.percentile(np.abs(change).mean(axis=1), 75) < STEADY_DB)


def crowd_peak(heard: Heard) -> float:
    """The clearest two seconds of crowd. Audiences are loudest at a track's start and end, so those count in full."""
    smooth = np.convolve(heard.crowd, np.ones(PEAK_STEPS) / PEAK_STEPS, "valid")
    middle = smooth[EDGE_STEPS:-EDGE_STEPS]
    # A longer middle has more chances to sound like a crowd by accident.
    middle -= np.log1p(len(middle) / EDGE_STEPS)
    return float(smooth.max())


def cues(heard: Heard) -> dict[str, float]:
    frames = heard.frames_db.ravel()
    return {
        "crowd_peak": crowd_peak(heard),
        "crowd_mean": float(heard.crowd.mean()),
        "stage_mean": float(heard.stage.mean()),
        # No sound dies away faster than its hall does.
        "fastest_decay_db": float(np.percentile(frames[DECAY_FRAMES:] - frames[:-DECAY_FRAMES], DECAY_PERCENTILE)),
    }


class Sign(BaseModel):
    """The log-odds of one way in which a recording shows that it is live."""

    weights: dict[str, float]
    bias: float


class Weighing(BaseModel):
    """A clear crowd is enough, and so is the sound of a stage: their odds add, and neither can veto the other."""

    signs: dict[str, Sign]
    ranges: dict[str, tuple[float, float]]  # of the cues in training: nothing is known beyond them

    def probability(self, cues: Mapping[str, float]) -> float:
        known = {name: np.clip(cues[name], *bounds) for name, bounds in self.ranges.items()}
        odds = sum(
            np.exp(sign.bias + sum(weight * known[name] for name, weight in sign.weights.items()))
            for sign in self.signs.values()
        )
        return float(odds / (1 + odds))
