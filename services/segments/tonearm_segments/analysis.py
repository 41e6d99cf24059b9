"""Put the whole answer together, on the timeline of the recording with its silences."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, logit

from tonearm_segments.features import BeatFeatures
from tonearm_segments.key.keys import find_key
from tonearm_segments.model import Model
from tonearm_segments.rhythm.bars import prevailing_meter
from tonearm_segments.rhythm.grid import beat_grid
from tonearm_segments.rhythm.sequenced import BPM_DIGITS
from tonearm_segments.rhythm.tempo import fit_tempo
from tonearm_segments.spectra.sounding import Sounding
from tonearm_shared.dsp.arrays import Floats

Fields = dict[str, Any]


def calibrated(probability: float, scaling: list[float] | None) -> float:
    """By Platt's method: `scaling` is a slope and an intercept for the logit."""
    slope, intercept = scaling or (1, 0)
    return float(expit(slope * logit(np.clip(probability, 1e-3, 1 - 1e-3)) + intercept))


@dataclass(frozen=True)
class Measures:
    """A recording's rhythm and key, as the fields of an answer. Times are those of the music with no silences."""

    features: BeatFeatures
    key_activations: Floats
    model: Model

    def tempo(self, start: float, end: float) -> Fields:
        beats = self.features.beats[slice(*np.searchsorted(self.features.beats, [start, end]))]
        if (fit := fit_tempo(beats)) is None:
            return {}
        bpm, steadiness = fit
        confidence = calibrated(self.features.prior.confidence(bpm, beats), self.model.decoding.get("tempo"))
        return {"tempo": round(bpm, BPM_DIGITS), "tempo_confidence": round(confidence * steadiness, 3)}

    def key(self, start: float, end: float) -> Fields:
        if (found := find_key(self.key_activations, start, end, self.model.networks["key"])) is None:
            return {}
        key, confidence = found[0], calibrated(found[1], self.model.decoding.get("key"))
        return {"key": key.name, "camelot": key.camelot, "key_confidence": round(confidence, 3)}

    def whole(self, music: Sounding) -> Fields:
        """All but the sections and the loudness."""
        fields = self.tempo(0, music.duration) | self.key(0, music.duration)
        if "tempo" not in fields:
            return fields | {"reason": "no_beat"}
        meter, confidence = prevailing_meter(self.features.bars, self.features.grid.is_beat)
        beats, downbeats = music.restore(self.features.beats), music.restore(self.features.downbeats)
        return fields | {
            "beats": beats.round(3).tolist(),
            "downbeats": downbeats.round(3).tolist(),
            "grid": beat_grid(beats, downbeats, meter),
            "beats_per_bar": meter,
            "beats_per_bar_confidence": round(calibrated(confidence, self.model.decoding.get("beats_per_bar")), 3),
            "reason": None if "key" in fields else "uncertain",
        }
