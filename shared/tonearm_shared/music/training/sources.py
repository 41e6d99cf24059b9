"""The recordings that the detector learns from, as mono samples at its rate."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Literal

import av
import numpy as np
from numpy.random import Generator

from tonearm_shared.audio.container import KEEP_TAG_BYTES
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.music.features import RATE
from tonearm_shared.music.training import synthesis
from tonearm_shared.training.cache import cached
from tonearm_shared.training.corpus import read_corpus

Kind = Literal["music", "speech", "noise"]

EXCERPT_SECONDS = 15
SPEECH_SECONDS = 30
MOST_PER_COLLECTION = 250
EXCERPTS_PER_VOICE = 8
MADE_PER_KIND = 100
ONE_RECORDIST = re.compile(r"speech_librivox|yarg|osu|pong3d|gmtk|project|frootyscore|gameplayfootball|asoundboard")
# The source, its kind, its files, and the part of a file's path that names the voice.
VOICES: tuple[tuple[str, Kind, str, str], ...] = (
    ("asterisk", "speech", "**/asterisk/sounds/*_*/vm-*.g722", r"_([A-Za-z]+)/vm-"),
    ("ktuberling", "speech", "**/ktuberling/sounds/*/*.*", r"sounds/([a-z]+)[^/]*/[^/]+$"),
    ("tsp", "speech", "**/TSP/Data/*/*.wav", r"Data/(\w+)/[^/]+$"),
    ("mir-1k", "music", "**/mir1k/Wavfile/*/*_01.wav", r"/([A-Za-z]+)_[^/]+$"),
    ("street", "noise", "**/denoising/Data/noise/*.wav", r"/([a-z]+)\d*\.wav$"),
)


@dataclass(frozen=True)
class Clip:
    kind: Kind
    source: str
    group: str  # the artist, voice or recordist, who stays on one side of a fold
    samples: Floats


def read(path: Path, start: float = 0, seconds: float = SPEECH_SECONDS, *, right: bool = False) -> Floats:
    """An excerpt, by seeking. The decoder for uploads reads whole files, and refuses headerless G.722."""
    resampler = av.AudioResampler("fltp", "stereo" if right else "mono", RATE)
    blocks, length = [np.zeros(0, np.float32)], 0
    with av.open(path, format="g722" if path.suffix == ".g722" else None, **KEEP_TAG_BYTES) as container:
        if start:
            container.seek(round(start * av.time_base))
        try:
            for frame in container.decode(audio=0):
                blocks += [np.asarray(block.to_ndarray()[-1], np.float32) for block in resampler.resample(frame)]
                if (length := length + frame.samples) >= seconds * frame.rate:
                    break
        except av.InvalidDataError:  # a damaged frame ends the excerpt
            pass
    return np.concatenate(blocks)


def corpus_clips(corpus: Path, cache: Path, rng: Generator) -> Iterator[Clip]:
    rows = read_corpus(corpus, split="train").query("collection != 'billboard'")
    spoken = set(read_corpus(corpus, "speech.csv", "train").query("speech == 1").file)
    for row in rows.sample(frac=1, random_state=rng).groupby("collection").head(MOST_PER_COLLECTION).itertuples():
        seconds = SPEECH_SECONDS if row.collection == "music-speech" else EXCERPT_SECONDS
        start = int(rng.uniform(0, max(0, row.seconds - seconds)))
        excerpt = cache / f"{row.path.stem}-{start}.npy"
        samples = cached(excerpt, partial(read, row.path, start, seconds), mapped=True)
        yield Clip("speech" if row.file in spoken else "music", row.collection, row.group, samples)


def ambience_clips(folder: Path) -> Iterator[Clip]:
    for path in sorted(folder.glob("*/*.opus")):
        if "clock" not in path.name:  # a clock is a metronome, and a click track must pass
            recordist = ONE_RECORDIST.match(path.name)
            kind: Kind = "speech" if path.name.startswith("speech") else "noise"
            yield Clip(kind, "ambience", recordist[0] if recordist else path.stem, read(path))


def voice_clips(folder: Path, cache: Path) -> Iterator[Clip]:
    """Each voice's short recordings, end to end. MIR-1K has the singer alone in its right channel."""
    for source, kind, pattern, voice in VOICES:
        named = sorted((found[1], path) for path in folder.glob(pattern) if (found := re.search(voice, str(path))))
        for name, members in groupby(named, lambda pair: pair[0]):
            paths = [path for _, path in members]
            samples = cached(cache / f"{source}-{name}.npy", partial(_joined, paths, right=source == "mir-1k"))
            most = 2 if source in ("ktuberling", "street") else EXCERPTS_PER_VOICE
            for excerpt in np.array_split(samples, max(1, len(samples) // (EXCERPT_SECONDS * RATE)))[:most]:
                yield Clip(kind, source, f"{source} {name}", excerpt)


def _joined(paths: list[Path], *, right: bool) -> Floats:
    return np.concatenate([read(path, right=right) for path in paths[:60]])


def made_clips(rng: Generator, count: int = MADE_PER_KIND) -> Iterator[Clip]:
    for index in range(count):
        for make in (synthesis.drums, synthesis.synthesizer, synthesis.groove, synthesis.hum, synthesis.hiss):
            kind: Kind = "noise" if make in (synthesis.hum, synthesis.hiss) else "music"
            yield Clip(kind, "synthetic", f"{make.__name__} {index}", make(rng).astype(np.float32))
