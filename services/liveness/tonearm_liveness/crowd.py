"""Where a crowd is heard."""

import numpy as np

from tonearm_liveness.features import Array

THRESHOLD = -1.0  # logit
SWITCH_COST = 7.0  # summed logits that a span's edge must earn
SUREST = 4.0  # logits count up to here, so that no single step opens or breaks a span


def crowd_steps(logits: Array) -> list[tuple[int, int]]:
    """Each span's first step and the one after its last: the best path through two states (Viterbi)."""
    evidence = np.clip(logits - THRESHOLD, -SUREST, SUREST)
    # With two states, all that the forward pass needs is how far "crowd" leads "none".
    leads, lead = [], -SWITCH_COST
    for step in evidence.tolist():
        lead = min(max(lead, -SWITCH_COST), SWITCH_COST) + step
        leads.append(lead)
    heard, state = np.zeros(len(leads) + 2, bool), False
    for step in reversed(range(len(leads))):
        if abs(leads[step]) > SWITCH_COST:
            state = leads[step] > 0
        heard[step + 1] = state
    edges = np.flatnonzero(np.diff(heard)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
