"""What the service's own stages make of a clip, with the slow ones cached."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tonearm_segments.analysis import Fields, Measures
from tonearm_segments.features import FeatureExtractor
from tonearm_segments.model import Model
from tonearm_segments.network import probe
from tonearm_segments.spectra.sounding import Sounding
from tonearm_segments.training.rhythm.clips import Clip
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.cache import cached


@dataclass(frozen=True)
class Extraction:
    extractor: FeatureExtractor
    model: Model
    cache: Path

    def activations(self, clip: Clip) -> Floats:
        network = self.model.networks.get("beats")  # it has no version while in training, so its output names the cache
        kind = hashlib.sha256(network(probe(network.features)).tobytes()).hexdigest()[:12] if network else "madmom"
        return self._cached(clip, f"activations-{kind}", lambda sound: self.extractor.activations(sound, self.model))

    def key_activations(self, clip: Clip) -> Floats:
        return self._cached(clip, "tuned-keys", self.extractor.key_activations)

    def answer(self, clip: Clip) -> Fields:
        """The service's answer, but for the sections and the test of whether it is music."""
        with clip.open(self.cache) as recording:
            music = Sounding(recording)
            features = self.extractor.extract(music, self.extractor.activations(music, self.model), self.model)
            keys = self.extractor.key_activations(music) if clip.key else np.zeros((1, 5, 12))
            return Measures(features, keys, self.model).whole(music)

    def _cached(self, clip: Clip, kind: str, extract: Callable[[Recording], Floats]) -> Floats:
        def compute() -> Floats:
            with clip.open(self.cache) as recording:
                return extract(recording)

        return cached(self.cache / kind / f"{clip.name}.npy", compute)
