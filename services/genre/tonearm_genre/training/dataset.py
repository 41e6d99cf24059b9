"""Clips as a model sees them, through the same windows and features as the service."""

from collections import Counter
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tonearm_genre.classifier import Inputs
from tonearm_genre.features import Embeddings, FeatureExtractor
from tonearm_genre.patches import MIN_SECONDS, PATCH_BUDGET, RATE, WINDOW_SECONDS, cut, spread, windows
from tonearm_genre.training.clips import Clip, artist_key
from tonearm_shared.audio.decode import load
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.problems import InvalidInput
from tonearm_shared.training.augment import at_speed, band_pass, equalise
from tonearm_shared.training.cache import Arrays, extract_all

VARIANT_PATCHES = 3
SEMITONES = (0.3, 1.5)
LOWPASS_SHARE, LOWPASS_HZ = 0.25, (4000, 7500)


@dataclass(frozen=True)
class Example:
    clip: Clip
    artist: str  # empty if unknown
    digest: str
    excerpts: Floats  # one row each, of the features that the model reads
    embeddings: Embeddings
    variants: Floats  # the mean embedding of each augmented copy

    @property
    def embedding(self) -> Floats:
        return self.embeddings.units.mean(axis=0)


def labels_of(examples: list[Example]) -> NDArray[np.intp]:
    return np.unique([example.clip.label for example in examples], return_inverse=True)[1]


def balance(examples: list[Example]) -> Floats:
    """Weights that make the classes equal, and within a class bring its collections halfway to equal."""
    cells = [(example.clip.label, example.clip.collection) for example in examples]
    sizes = Counter(cells)
    weights = np.array([sizes[cell] ** -0.5 for cell in cells])
    labels = labels_of(examples)
    weights /= np.bincount(labels, weights)[labels]
    return weights / weights.mean()


def augment(samples: Floats, rng: np.random.Generator, *, faster: bool) -> Floats:
    """A change of speed, a smooth random equaliser and, sometimes, a lower bandwidth."""
    samples = equalise(at_speed(samples, 2 ** (rng.uniform(*SEMITONES) / (12 if faster else -12))), RATE, rng)
    return band_pass(samples, RATE, 0, rng.uniform(*LOWPASS_HZ)) if rng.random() < LOWPASS_SHARE else samples


def _extract(extractor: FeatureExtractor, features: Inputs, path: Path) -> Arrays:
    with load(path, RATE) as recording:
        if reason := recording.reason(MIN_SECONDS):
            raise InvalidInput(f"It is {reason.replace('_', ' ')}.")
        count = max(1, round(recording.duration / WINDOW_SECONDS))
        wanted = spread(PATCH_BUDGET, count)
        sounding = [window for index, window in enumerate(windows(recording)) if index in wanted and window.patches]
    if not sounding:
        raise InvalidInput("It is silent.")
    embeddings = [extractor.extract(window.patches) for window in sounding]
    rng = np.random.default_rng(int(recording.info.sha256, 16))
    variants = []
    for faster in (True, False):
        varied = augment(sounding[rng.integers(len(sounding))].samples, rng, faster=faster)
        variants.append(extractor.extract(cut(varied, VARIANT_PATCHES)[1]).units.mean(axis=0))
    return {
        "artist": np.array(recording.info.tags.artist or ""),
        "digest": np.array(recording.info.sha256),
        "excerpts": np.concatenate([features.of(*pair) for pair in zip(sounding, embeddings, strict=True)]),
        "variants": np.array(variants, np.float32),
        **asdict(Embeddings.join(embeddings)),
    }


def read_examples(clips: list[Clip], features: Inputs, cache: Path | None) -> list[Example]:
    extractor = FeatureExtractor()
    name = f"2-{features.kind}-{features.seconds}-{extractor.card.version}"
    found = extract_all([clip.path for clip in clips], partial(_extract, extractor, features), name, cache)
    return [
        Example(
            clip=clip,
            artist=artist_key(clip.artist or str(arrays["artist"])),
            digest=str(arrays["digest"]),
            excerpts=arrays["excerpts"],
            embeddings=Embeddings(arrays["units"], arrays["tags"]),
            variants=arrays["variants"],
        )
        for clip, arrays in zip(clips, found, strict=True)
        if arrays
    ]
