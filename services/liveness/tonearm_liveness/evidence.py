"""What a whole recording says about an audience, and the probability that follows from it."""

from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel
from scipy.special import expit

from tonearm_liveness.encoder import Embeddings
from tonearm_liveness.features import STEP_SECONDS
from tonearm_liveness.screening import Activations
from tonearm_shared.dsp.arrays import Floats

# The close pass's share of a step's logit. It raises fewer false alarms, and the cheap one finds fainter crowds.
VERDICT_SHARE, SPAN_SHARE = 1.0, 0.55
UNCONFIRMED = 2.0  # logits taken off where only the cheap pass has listened
PEAK_STEPS = 5
END_STEPS = round(15 / STEP_SECONDS)
SPAN_LEAN = 1.2  # logits: a span needs less than a verdict does
# Dense music lifts the cheap pass's logits throughout, so a span's threshold partly follows their median.
MEDIAN_SHARE, USUAL_MEDIAN, MEDIAN_RANGE = 0.3, -4.5, (-7, -1)
WHOLE_STEPS = round(75 / STEP_SECONDS)  # anything shorter is taken for an excerpt
# Logits below which studio music does as well as an audience. An excerpt's ends are the thick of the music.
CLEAR_CROWD, CLEAR_CROWD_IN_EXCERPT = 1.0, 2.0
ENDING_STEPS, ENDED_DB = 4, -30
FULL_STAGE_STEPS = 36  # a shorter stretch than any in training says less about the room
SMALLEST_SPREAD = 1e-3
CUES = ("crowd", "stage", "ending", "whole")


def crowd_logits(activations: Activations, embeddings: Embeddings, close: Floats, share: float) -> Floats:
    """For every step, from the cheap pass and from the logits of the `close` one."""
    logits = activations.crowd - UNCONFIRMED
    logits[embeddings.steps] = (1 - share) * activations.crowd[embeddings.steps] + share * close
    return logits


def span_logits(activations: Activations, embeddings: Embeddings, close: Floats) -> Floats:
    median = float(np.clip(np.median(activations.crowd[activations.audible]), *MEDIAN_RANGE))
    return crowd_logits(activations, embeddings, close, SPAN_SHARE) + SPAN_LEAN - MEDIAN_SHARE * (median - USUAL_MEDIAN)


def is_whole(activations: Activations) -> bool:
    return bool(activations.audible.sum() >= WHOLE_STEPS)


def crowd_peak(logits: Floats) -> float:
    """The clearest two seconds of crowd. Audiences are loudest at a track's start and end, so those count in full."""
    smooth = np.convolve(logits, np.ones(PEAK_STEPS) / PEAK_STEPS, "valid")
    middle = smooth[END_STEPS:-END_STEPS]
    # A longer middle has more chances to hold a sampled crowd, or to sound like one by accident.
    middle -= np.log1p(len(middle) / END_STEPS)
    return float(smooth.max())


def ending(activations: Activations) -> float:
    """From 0 for a track that stops in mid-sound, as a concert's and an excerpt do, to 1 for one that dies away."""
    return float(np.clip(activations.level_db[activations.audible][-ENDING_STEPS:].mean() / ENDED_DB, 0, 1))


def stage_features(activations: Activations, embeddings: Embeddings) -> Floats:
    """The mean and the log spread over time of each of Whisper's features, and the mean of each texture."""
    values = embeddings.values.astype(np.float32)
    spread = np.log(values.std(axis=0) + SMALLEST_SPREAD)
    return np.concatenate([values.mean(axis=0), spread, activations.textures[activations.audible].mean(axis=0)])


def cues(activations: Activations, embeddings: Embeddings, close: Floats, stage: float) -> Floats:
    """How clear the crowd is, how much it sounds like a stage, how fully it ends with no crowd, and if it is whole."""
    whole, logits = is_whole(activations), crowd_logits(activations, embeddings, close, VERDICT_SHARE)
    excess = crowd_peak(logits[activations.audible]) - (CLEAR_CROWD if whole else CLEAR_CROWD_IN_EXCERPT)
    heard = min(1, activations.audible.sum() / FULL_STAGE_STEPS)
    return np.array([np.logaddexp(0, excess), stage * heard, ending(activations) * expit(-excess), whole])


class Linear(BaseModel):
    weights: list[float]
    bias: float

    def __call__(self, features: Floats) -> float:
        return float(features @ np.array(self.weights) + self.bias)


@dataclass(frozen=True)
class Evidence:
    probability: float
    crowd: Floats  # logits, for every step


class Calibration(BaseModel):
    stage: Linear  # from `stage_features` to about -0.5 for a studio and 0.5 for a stage
    odds: Linear  # from `cues` to log-odds

    def weigh(self, activations: Activations, embeddings: Embeddings, close: Floats) -> Evidence:
        stage = self.stage(stage_features(activations, embeddings))
        probability = float(expit(self.odds(cues(activations, embeddings, close, stage))))
        return Evidence(probability, span_logits(activations, embeddings, close))
