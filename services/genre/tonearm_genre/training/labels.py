"""Sets of right labels, as arrays."""

from dataclasses import replace

import numpy as np

from tonearm_genre import tags
from tonearm_genre.training.dataset import Example
from tonearm_shared.dsp.arrays import Flags, Floats

SMOOTHING = 2  # mean class sizes, added to each: at full weight, a class of a few clips takes in whatever is unusual
FEW_OF_ITS_OWN = 0.2  # of a class's clips have it as their only label
EXACT_WEIGHT = 3  # of a collection that gives every clip one label, beside one whose words map to sets of them


def classes_of(examples: list[Example]) -> list[str]:
    return sorted({label for example in examples for label in example.clip.labels})


def allowed(examples: list[Example], classes: list[str] | None = None) -> Flags:
    """(examples, classes): which labels are right."""
    classes = classes or classes_of(examples)
    return np.array([[name in example.clip.labels for name in classes] for example in examples])


def even_shares(right: Flags) -> Floats:
    shares: Floats = (right / right.sum(axis=1, keepdims=True)).astype(np.float32)
    return shares


def balance(shares: Floats, smoothing: float = SMOOTHING) -> Floats:
    """A weight for each clip, with a mean of 1, that brings the classes towards equal."""
    sizes = shares.sum(axis=0)
    weights = shares @ (1 / np.maximum(sizes + smoothing * sizes.mean(), 1))
    return np.asarray(weights / weights.mean(), np.float32)


def trust(examples: list[Example]) -> Floats:
    """A weight for each clip, with a mean of 1. A word like `Pop/Rock` would draw blues and country into rock."""
    broad = {example.clip.collection for example in examples if len(example.clip.labels) > 1}
    weights = np.array([1 if example.clip.collection in broad else EXACT_WEIGHT for example in examples], np.float32)
    return np.asarray(weights / weights.mean())


def narrowed(examples: list[Example]) -> list[Example]:
    """A class that nearly always shares its clips, as `ambient` does with `electronic`, would never be named.

    So a clip gets such a label alone where musicnn's strongest style agrees with it.
    """
    classes, right = classes_of(examples), allowed(examples)
    own = right[right.sum(axis=1) == 1].sum(axis=0) / right.sum(axis=0)
    shared = {name for name, share in zip(classes, own, strict=True) if share < FEW_OF_ITS_OWN}

    def narrow(example: Example) -> Example:
        style = tags.STYLES[tags.styles(example.embeddings.tags.mean(axis=0)).argmax()]
        if style in shared and style in example.clip.labels:
            return replace(example, clip=replace(example.clip, labels=(style,)))
        return example

    found = [narrow(example) for example in examples]
    return found if classes_of(found) == classes else examples
