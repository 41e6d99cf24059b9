"""Out-of-distribution detection: whether a recording is like a model's training data, and so how far to believe it."""

from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from tonearm_genre import tags
from tonearm_genre.features import Embeddings
from tonearm_shared.dsp.arrays import Floats

BOUNDS_FILE, GAUSSIANS_FILE = "bounds.json", "territory.npz"
STORED_ARRAYS = ("scale", "centres", "slack")


@dataclass(frozen=True)
class ClassGaussians:
    """Where the classes lie among the embeddings."""

    scale: Floats
    centres: Floats  # (classes, units), scaled
    components: Floats  # (units, directions): the principal components of a class, which count for less

    def distance(self, embeddings: Floats) -> float:
        """Squared Mahalanobis distance from the mean embedding to the nearest class (Lee et al. 2018)."""
        offsets = embeddings.mean(axis=0) * self.scale - self.centres
        return float(((offsets**2).sum(axis=1) - ((offsets @ self.components) ** 2).sum(axis=1)).min())


class Bounds(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)  # the aliases are the names in the file

    threshold: float  # the lowest probability at which a class is named
    usual_distance: float = Field(alias="reach")  # few held-out clips would pass it, given endless patches
    patch_distance: float = Field(alias="patch_reach")  # what one patch adds to it; the mean of n adds an nth
    ceilings: list[dict[str, float]]  # for each class, the most that its clips show of styles that are no class


@dataclass(frozen=True)
class Distribution:
    gaussians: ClassGaussians
    bounds: Bounds

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / GAUSSIANS_FILE) as arrays:
            gaussians = ClassGaussians(*(arrays[name] for name in STORED_ARRAYS))
        return cls(gaussians, Bounds.model_validate_json((folder / BOUNDS_FILE).read_bytes()))

    def save(self, folder: Path) -> None:
        np.savez(
            folder / GAUSSIANS_FILE,
            allow_pickle=False,
            **dict(zip(STORED_ARRAYS, astuple(self.gaussians), strict=True)),
        )
        (folder / BOUNDS_FILE).write_text(self.bounds.model_dump_json() + "\n", encoding="utf-8")

    def discount(self, probabilities: Floats, embeddings: Embeddings) -> Floats:
        """Flattened as far as the sound lies beyond the training data, or has a style that is none of the classes."""
        usual_distance = self.bounds.usual_distance + self.bounds.patch_distance / len(embeddings.units)
        distance = self.gaussians.distance(embeddings.units)
        # A linear model grows surer the farther a sound is from all that it has seen. Dividing the logits undoes that.
        softened = probabilities ** (usual_distance / distance if distance > usual_distance else 1)
        doubt = tags.doubt(embeddings.tags.mean(axis=0), self.bounds.ceilings[probabilities.argmax()])
        flattened: Floats = (1 - doubt) * softened / softened.sum() + doubt / len(softened)
        return flattened
