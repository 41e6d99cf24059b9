"""Clips as a model sees them, through the same windows and features as the service."""

from collections import Counter
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tonearm_genre.classifier import Features
from tonearm_genre.musicnn import Heard, Musicnn
from tonearm_genre.patches import MIN_SECONDS, PATCH_BUDGET, RATE, WINDOW_SECONDS, cut, spread, windows
from tonearm_genre.training.augment import vary
from tonearm_genre.training.cache import Arrays, extract_all
from tonearm_genre.training.corpus import Clip, artist_key
from tonearm_shared.audio.decode import load
from tonearm_shared.problems import InvalidInput
from tonearm_shared.spectra import Floats

VARIANT_PATCHES = 3


@dataclass(frozen=True)
class Example:
    clip: Clip
    artist: str  # empty if unknown
    digest: str
    excerpts: Floats  # one row each, of the features that the model reads
    heard: Heard
    variants: Floats  # the mean embedding of each augmented copy

    @property
    def embedding(self) -> Floats:
        return self.heard.embeddings.mean(axis=0)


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


def _extract(musicnn: Musicnn, features: Features, path: Path) -> Arrays:
    with load(path, RATE) as recording:
        if reason := recording.reason(MIN_SECONDS):
            raise InvalidInput(f"It is {reason.replace('_', ' ')}.")
        count = max(1, round(recording.duration / WINDOW_SECONDS))
        wanted = spread(PATCH_BUDGET, count)
        sounding = [window for index, window in enumerate(windows(recording)) if index in wanted and window.patches]
    if not sounding:
        raise InvalidInput("It is silent.")
    heard = [musicnn.hear(window.patches) for window in sounding]
    rng = np.random.default_rng(int(recording.info.sha256, 16))
    variants = []
    for faster in (True, False):
        varied = vary(sounding[rng.integers(len(sounding))].samples, rng, faster=faster)
        variants.append(musicnn.hear(cut(varied, VARIANT_PATCHES)[1]).embeddings.mean(axis=0))
    return {
        "artist": np.array(recording.info.tags.artist or ""),
        "digest": np.array(recording.info.sha256),
        "excerpts": np.concatenate([features.of(*pair) for pair in zip(sounding, heard, strict=True)]),
        "variants": np.array(variants, np.float32),
        **asdict(Heard.join(heard)),
    }


def read_examples(clips: list[Clip], features: Features, cache: Path | None) -> list[Example]:
    musicnn = Musicnn()
    name = f"{features.kind}-{features.seconds}-{musicnn.card.version}"
    found = extract_all([clip.path for clip in clips], partial(_extract, musicnn, features), name, cache)
    return [
        Example(
            clip=clip,
            artist=artist_key(clip.artist or str(arrays["artist"])),
            digest=str(arrays["digest"]),
            excerpts=arrays["excerpts"],
            heard=Heard(arrays["embeddings"], arrays["tags"]),
            variants=arrays["variants"],
        )
        for clip, arrays in zip(clips, found, strict=True)
        if arrays
    ]
