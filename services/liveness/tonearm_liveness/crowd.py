"""Where a crowd is heard."""

import numpy as np

from tonearm_liveness.features import STEP_SECONDS
from tonearm_shared.contract.liveness import CrowdSpan
from tonearm_shared.dsp.arrays import Floats, runs
from tonearm_shared.dsp.viterbi import switching, viterbi

THRESHOLD = -1.0  # logit
SWITCH_COST = 7.0  # summed logits that a span's edge must earn
SUREST = 4.0  # logits count up to here, so that no single step opens or breaks a span


def crowd_spans(logits: Floats, duration: float) -> list[CrowdSpan]:
    """From a logit for each step, by the best path through two states."""
    scores = np.stack([np.zeros_like(logits), np.clip(logits - THRESHOLD, -SUREST, SUREST)], axis=1)
    path = viterbi(scores, switching(2, SWITCH_COST), initial=np.array([0, -SWITCH_COST]))
    edges = np.append(np.round(np.arange(len(logits)) * STEP_SECONDS, 2), duration)
    return [CrowdSpan(start=start, end=end) for start, end in edges[runs(path == 1)].tolist()]
