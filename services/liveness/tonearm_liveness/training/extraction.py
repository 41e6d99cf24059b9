"""What the networks make of rendered scenes and of real tracks: the slow part of training, which is cached."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from hashlib import sha256
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from onnxruntime import InferenceSession

from tonearm_liveness.encoder import Embeddings, embed, encode
from tonearm_liveness.evidence import WHOLE_STEPS
from tonearm_liveness.features import MARGIN, RATE, STEP, spectrogram
from tonearm_liveness.screening import Activations, screen
from tonearm_liveness.sound import open_encoder
from tonearm_liveness.training.dataset import samples_of, split_ambience
from tonearm_liveness.training.layers import crowd_layers
from tonearm_liveness.training.network import fit_screen, summarise
from tonearm_liveness.training.scenes import Scene, SceneRenderer
from tonearm_liveness.training.variants import dubbed, remastered
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.models.onnx import open_session
from tonearm_shared.training.augment import Ambience, pick
from tonearm_shared.training.cache import Arrays, cached, cached_arrays
from tonearm_shared.training.files import audio_files, digest

Passes = tuple[Activations, Embeddings]

TWINS, LONGEST_TWIN_SECONDS = 160, 31
OVATIONS = 60
SCREEN_PAIRS, HEAD_PAIRS = 2, 0.8  # for each step of the optimiser
PAIRS_PER_LAYER = 14  # how often each ready-made crowd or decoy may be used
SUSPECT_STEPS, SUSPECTS_PER_TRACK = 26, 3
SUSPECT_SHARE = 0.5  # of the number of tracks


def scenes_of(music: Sequence[Floats], ambience: Ambience, pairs: int, seed: int) -> Iterator[Scene]:
    rng = np.random.default_rng(seed)
    renderer = SceneRenderer(ambience, 1 + pairs // PAIRS_PER_LAYER, rng)
    for track in np.resize(rng.permutation(len(music)), pairs).tolist():
        yield from renderer.pair(music[track])


def scene_features(scenes: Iterable[Scene], features: Callable[[Floats], Arrays]) -> Arrays:
    """Each scene's features in half precision, and its labels."""
    columns = defaultdict(list)
    for scene in scenes:
        for name, values in features(scene.samples).items():
            columns[name].append(values.astype(np.float16))
        columns["crowd"].append(scene.crowd)
        columns["staged"].append(np.array(scene.staged))
    return {name: np.array(rows) for name, rows in columns.items()}


def scene_spectrogram(samples: Floats) -> Floats:
    return spectrogram(np.pad(samples, MARGIN, "reflect"))[None]


def suspects(music: Sequence[Floats], activations: Sequence[Activations]) -> list[Floats]:
    """The stretches of studio music that the screen most takes for a crowd."""
    found = []
    for samples, logits in zip(music, (each.crowd for each in activations), strict=True):
        means = logits[: len(logits) // SUSPECT_STEPS * SUSPECT_STEPS].reshape(-1, SUSPECT_STEPS).mean(axis=1)
        length = SUSPECT_STEPS * STEP
        found += [(means[at], samples[at * length :][:length]) for at in np.argsort(-means)[:SUSPECTS_PER_TRACK]]
    found.sort(key=lambda suspect: -suspect[0])
    return [samples for _, samples in found[: int(SUSPECT_SHARE * len(music))]]


def track_features(samples: Floats, network: InferenceSession, encoder: InferenceSession) -> Arrays:
    """The fields of a track's `Activations` and `Embeddings`, as serving finds them."""
    with Recording.from_samples(samples, RATE) as recording:
        activations = screen(network, recording)
        embeddings = embed(encoder, recording, activations)
    return asdict(activations) | {"steps": embeddings.steps, "values": embeddings.values.astype(np.float16)}


@dataclass(frozen=True)
class Extracted:
    scenes: Arrays
    tracks: list[Passes]
    twins: list[tuple[Passes, Passes]]  # the same music from another master and codec, or in part
    dubbed: dict[int, Passes]  # by row of the tracks: whole ones, with an audience added


def folder_for(cache: Path, paths: Iterable[Path], *settings: object) -> Path:
    return cache / sha256(repr([*map(digest, paths), *settings]).encode()).hexdigest()[:12]


def train_screen(tracks: pd.DataFrame, data: Path, cache: Path, steps: int, seed: int) -> bytes:
    """On scenes from the library's tracks that are marked `in_scenes`."""
    paths = list(tracks.path[tracks.in_scenes & ~tracks.labelled])

    def summary(samples: Floats) -> Arrays:
        return {"summaries": summarise(torch.from_numpy(scene_spectrogram(samples)))[0].numpy()}

    def fit() -> Any:
        music = [samples_of(path, cache) for path in paths]
        scenes = scene_features(scenes_of(music, split_ambience(data)[0], SCREEN_PAIRS * steps, seed), summary)
        return np.frombuffer(fit_screen(scenes["summaries"], scenes["crowd"], scenes["staged"], steps, seed), np.uint8)

    folder = folder_for(cache, [*paths, *audio_files(data / "ambience")], steps, seed)
    return cached(folder / "screen.npy", fit).tobytes()


def extract(tracks: pd.DataFrame, network: bytes, data: Path, cache: Path, steps: int, seed: int) -> Extracted:
    """Run both passes on all tracks, and on scenes from those marked `in_scenes` and from their suspects."""
    session, encoder, ambience = open_session(network), open_encoder(), split_ambience(data)[0]
    folder = folder_for(cache, audio_files(data / "ambience"), sha256(network).hexdigest(), steps, seed)
    crowds = crowd_layers(np.random.default_rng(seed + 1), ambience, min(steps, OVATIONS))
    edits: dict[str, Callable[[Floats, np.random.Generator], Floats]] = {
        "tracks": lambda samples, rng: samples,
        "twins": remastered,
        "excerpts": lambda samples, rng: samples[len(samples) // 3 :][: LONGEST_TWIN_SECONDS * RATE],
        "dubbed": lambda samples, rng: dubbed(samples, pick(crowds, rng), rng),
    }

    def passes(path: Path, kind: str = "tracks") -> Passes:
        def compute() -> Arrays:
            rng = np.random.default_rng([seed, int(digest(path), 16)])
            return track_features(edits[kind](samples_of(path, cache), rng), session, encoder)

        arrays = cached_arrays(folder / kind / f"{digest(path)}.npz", compute)
        embeddings = Embeddings(arrays.pop("steps"), arrays.pop("values"))
        return Activations(**arrays), embeddings

    def both_passes(samples: Floats) -> Arrays:
        textures = session.run(None, {"spectrogram": scene_spectrogram(samples)})[1]
        return {"embeddings": encode(encoder, samples), "textures": textures[0].T}

    def render() -> Arrays:
        music = [samples_of(path, cache) for path in paths]
        music += suspects(music, [passes(path)[0] for path in paths])
        return scene_features(scenes_of(music, ambience, ceil(HEAD_PAIRS * steps), seed + 2), both_passes)

    paths = list(tracks.path[tracks.in_scenes])
    scenes = cached_arrays(folder_for(folder, paths) / "scenes.npz", render)
    lengths = tracks.path.map(lambda path: len(samples_of(path, cache)))
    is_clip, is_whole = lengths <= LONGEST_TWIN_SECONDS * RATE, lengths >= WHOLE_STEPS * STEP
    twins = [(passes(path), passes(path, "twins")) for path in tracks.path[tracks.in_scenes & is_clip].head(TWINS)]
    # Most of the real concerts are excerpts, so a whole track must not sound like a studio for being whole.
    twins += [
        (passes(path), passes(path, "excerpts")) for path in tracks.path[tracks.in_scenes & is_whole].head(TWINS // 2)
    ]
    ovations = {
        row: passes(path, "dubbed")
        for row, path in tracks.path[~tracks.in_scenes & is_whole & (tracks.live == 0)].items()
    }
    return Extracted(scenes, list(map(passes, tracks.path)), twins, ovations)
