"""Linear heads on a recording's mean embedding: Spotify's features, moods, subgenres and a vector for similarity."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy.special import expit, logit, softmax

from tonearm_shared.dsp.arrays import Floats, unit_rows

HEADS_FILE = "heads.npz"
SUBGENRES = ("house", "techno", "trance", "drum and bass", "breaks", "hardcore", "downtempo")
GENRES = (
    *("electronic", "ambient", "blues", "classical", "country", "disco", "folk", "hiphop"),
    *("jazz", "latin", "metal", "pop", "reggae", "rnb", "rock"),
)
# Each of the features is fitted as a logit, with this much room at both ends so that 0 and 1 can be reached.
MARGINS = np.array([0.1, 0.1, 0.1, 0.05, 0.05, 0.001])
VOICE_TEMPERATURE = 1.7  # so that a patch near the edge does not flip with the codec
# The parts of the similarity vector, beside the moods' 1.
SUBGENRE_WEIGHT, GENRE_WEIGHT, SOUND_WEIGHT = 1.5, 0.9, 1.2
ELECTRONIC_MOOD_WEIGHT = 0.4  # dance music is told apart by its subgenre more than by its mood


def to_logits(values: Floats) -> Floats:
    logits: Floats = logit(MARGINS + (1 - 2 * MARGINS) * values)
    return logits


def affine(rows: Floats, layer: Floats) -> Floats:
    """`layer` is (inputs + 1, outputs), with the bias last."""
    outputs: Floats = rows @ layer[:-1] + layer[-1]
    return outputs


def voice_summary(units: Floats, voice_layer: Floats) -> Floats:
    """The mean and the peak over the patches, since one sung patch is enough to make a track not instrumental."""
    voice = expit(affine(units, voice_layer) / VOICE_TEMPERATURE)
    return np.array([voice.mean(), voice.max()])


@dataclass(frozen=True)
class Heads:
    """Each method takes one mean embedding, or a row for each of several recordings."""

    value_layer: Floats
    mood_layer: Floats
    subgenre_layer: Floats
    genre_layer: Floats  # for similarity alone, which so stays the same whatever the user's genre model is
    component_layer: Floats  # the principal components of the sound

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / HEADS_FILE) as arrays:
            return cls(**arrays)

    def save(self, folder: Path) -> None:
        np.savez(folder / HEADS_FILE, **asdict(self))

    def values(self, mean: Floats, voice: Floats) -> Floats:
        """In the order of `FEATURES`. `voice` is from `voice_summary`."""
        logits = affine(np.concatenate([mean, voice], axis=-1), self.value_layer)
        values: Floats = np.clip((expit(logits) - MARGINS) / (1 - 2 * MARGINS), 0, 1)
        return values

    def moods(self, mean: Floats) -> Floats:
        return _probabilities(mean, self.mood_layer)

    def subgenres(self, mean: Floats) -> Floats:
        return _probabilities(mean, self.subgenre_layer)

    def vector(self, mean: Floats) -> Floats:
        """Of unit length. Two are close if their music has the same genre, subgenre, mood and sound."""
        genres = _probabilities(mean, self.genre_layer)
        electronic = genres[..., :1]
        parts = (
            SUBGENRE_WEIGHT * np.sqrt(electronic) * self.subgenres(mean),
            (1 - (1 - ELECTRONIC_MOOD_WEIGHT) * electronic) * self.moods(mean),
            GENRE_WEIGHT * genres,
            SOUND_WEIGHT * unit_rows(affine(mean, self.component_layer), 1e-6),
        )
        return unit_rows(np.concatenate(parts, axis=-1), 0)


def _probabilities(mean: Floats, layer: Floats) -> Floats:
    probabilities: Floats = softmax(affine(mean, layer), axis=-1)
    return probabilities
