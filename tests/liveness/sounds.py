import numpy as np

from tonearm_liveness.features import RATE
from tonearm_liveness.training import synthesis
from tonearm_shared.training.augment import mix, normalise, reverberate


def audience(seconds, seed=1):
    rng, length = np.random.default_rng(seed), seconds * RATE
    clapping = normalise(sum(synthesis.applause(rng, length) for _ in range(3)))
    dry = clapping + synthesis.throng(rng, [synthesis.shout(rng) for _ in range(30)], length) / 2
    return normalise(mix(dry, reverberate(dry, synthesis.plate(rng)), 0))
