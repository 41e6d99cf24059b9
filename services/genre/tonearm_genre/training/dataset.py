"""Clips as a model sees them, through the same windows and features as the service."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from tonearm_genre.classifier import Inputs
from tonearm_genre.descriptors import describe
from tonearm_genre.features import UNITS, Embeddings, FeatureExtractor
from tonearm_genre.patches import (
    MIN_SECONDS,
    PATCH_SAMPLES,
    RATE,
    WINDOW_SECONDS,
    Window,
    cut,
    spread,
    windows,
)
from tonearm_genre.training.clips import Clip, artist_key
from tonearm_shared.audio.decode import load
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.problems import InvalidInput
from tonearm_shared.training.augment import at_speed, band_pass, equalise
from tonearm_shared.training.cache import Arrays, extract_all
from tonearm_shared.training.codecs import random_round_trip

MOST_WINDOWS = 16
COPY_PATCHES = 3
SEMITONES = (0.3, 1.5)
LOWPASS_SHARE, LOWPASS_HZ = 0.25, (4000, 7500)


@dataclass(frozen=True)
class Example:
    clip: Clip
    artist: str  # empty if unknown
    digest: str
    excerpts: Floats  # one row each, of the features that the model reads
    embeddings: Embeddings
    copies: Floats  # the mean embedding through a codec, and that of a short augmented excerpt

    @property
    def codec_shift(self) -> Floats:
        """How far a codec moves the mean units."""
        return np.asarray(self.copies[0] - self.embeddings.mean)[:UNITS]


def _augmented(samples: Floats, rng: np.random.Generator) -> Window:
    """At one length for every source, with another speed, equaliser, codec and, sometimes, bandwidth."""
    length = COPY_PATCHES * PATCH_SAMPLES
    start = rng.integers(max(1, len(samples) - length))
    speed = 2 ** (rng.uniform(*SEMITONES) * rng.choice([-1, 1]) / 12)
    samples = equalise(at_speed(samples[start : start + length], speed), RATE, rng)
    if rng.random() < LOWPASS_SHARE:
        samples = band_pass(samples, RATE, 0, rng.uniform(*LOWPASS_HZ))
    return cut(random_round_trip(samples, RATE, rng), COPY_PATCHES)


def _codec_shift(extractor: FeatureExtractor, window: Window, clean: Embeddings, rng: np.random.Generator) -> Floats:
    """What a codec does to the embedding of the very same patches."""
    chosen = spread(COPY_PATCHES, len(window.patches))
    joined = np.concatenate([window.patches[index] for index in chosen])
    coded = random_round_trip(joined, RATE, rng)
    found = extractor.extract(Window(0, 0, coded, np.split(coded, len(chosen)), coded)).mean
    shift: Floats = found - np.append(clean.rows[chosen, :UNITS].mean(axis=0), describe(joined, 1))
    return shift


def read_windows(path: Path) -> tuple[list[Window], Arrays]:
    """The sounding windows, of which a long recording gives a sample, and who and what the file is."""
    with load(path, RATE) as recording:
        if reason := recording.reason(MIN_SECONDS):
            raise InvalidInput(f"It is {reason.replace('_', ' ')}.")
        wanted = spread(MOST_WINDOWS, max(1, round(recording.duration / WINDOW_SECONDS)))
        sounding = [window for index, window in enumerate(windows(recording)) if index in wanted and window.patches]
    if not sounding:
        raise InvalidInput("It is silent.")
    return sounding, {"artist": np.array(recording.info.tags.artist or ""), "digest": np.array(recording.info.sha256)}


def _extract(extractor: FeatureExtractor, inputs: Inputs, path: Path) -> Arrays:
    sounding, arrays = read_windows(path)
    parts = [extractor.extract(window) for window in sounding]
    whole, rng = Embeddings.join(parts), np.random.default_rng(int(str(arrays["digest"]), 16))
    at = rng.integers(len(sounding))
    coded = whole.mean + _codec_shift(extractor, sounding[at], parts[at], rng)
    excerpt = _augmented(sounding[at].sounding, rng)
    augmented = extractor.extract(excerpt).mean if excerpt.patches else coded
    excerpts = np.concatenate([inputs.of(*pair) for pair in zip(sounding, parts, strict=True)])
    return arrays | {
        "excerpts": excerpts,
        "rows": whole.rows,
        "tags": whole.tags,
        "copies": np.array([coded, augmented]),
    }


def read_examples(clips: list[Clip], inputs: Inputs, cache: Path | None) -> list[Example]:
    extractor = FeatureExtractor()
    kind = f"{inputs.kind.replace(' ', '-')}-{inputs.seconds}s-{extractor.card.version}"
    found = extract_all([clip.path for clip in clips], partial(_extract, extractor, inputs), kind, cache)
    return [
        Example(
            clip=clip,
            artist=artist_key(clip.artist or str(arrays["artist"])),
            digest=str(arrays["digest"]),
            excerpts=arrays["excerpts"],
            embeddings=Embeddings(arrays["rows"], arrays["tags"]),
            copies=arrays["copies"],
        )
        for clip, arrays in zip(clips, found, strict=True)
        if arrays
    ]
