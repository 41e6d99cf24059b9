"""Whether a recording is of the kind that a model was trained on, and so how far to believe the model."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel

from tonearm_genre import tags
from tonearm_genre.musicnn import Heard
from tonearm_shared.spectra import Floats

BOUNDS_FILE, TERRITORY_FILE = "bounds.json", "territory.npz"


@dataclass(frozen=True)
class Territory:
    """Where the classes lie among the embeddings."""

    scale: Floats
    centres: Floats  # (classes, units), scaled
    slack: Floats  # (units, directions): the ways in which a class varies most, which count for less

    def distance(self, embeddings: Floats) -> float:
        """Squared Mahalanobis distance from the mean embedding to the nearest class (Lee et al. 2018)."""
        offsets = embeddings.mean(axis=0) * self.scale - self.centres
        return float(((offsets**2).sum(axis=1) - ((offsets @ self.slack) ** 2).sum(axis=1)).min())


class Bounds(BaseModel):
    threshold: float  # the lowest probability at which a class is named
    reach: float  # the distance that few held-out clips would pass, given endless patches
    patch_reach: float  # what one patch adds to it; the mean of n patches adds an nth
    ceilings: list[dict[str, float]]  # for each class, the most that its clips show of styles that are no class


@dataclass(frozen=True)
class Scope:
    territory: Territory
    bounds: Bounds

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / TERRITORY_FILE) as arrays:
            return cls(Territory(**arrays), Bounds.model_validate_json((folder / BOUNDS_FILE).read_bytes()))

    def save(self, folder: Path) -> None:
        np.savez(folder / TERRITORY_FILE, **asdict(self.territory))
        (folder / BOUNDS_FILE).write_text(self.bounds.model_dump_json() + "\n", encoding="utf-8")

    def temper(self, probabilities: Floats, heard: Heard) -> Floats:
        """Flattened as far as the sound lies beyond the training data, or has a style that is none of the classes."""
        reach = self.bounds.reach + self.bounds.patch_reach / len(heard.embeddings)
        distance = self.territory.distance(heard.embeddings)
        # A linear model grows surer the farther a sound is from all that it has seen. Dividing the logits undoes that.
        softened = probabilities ** (reach / distance if distance > reach else 1)
        doubt = tags.doubt(heard.tags.mean(axis=0), self.bounds.ceilings[probabilities.argmax()])
        return (1 - doubt) * softened / softened.sum() + doubt / len(softened)
