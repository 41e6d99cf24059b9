"""What the networks make of rendered scenes and of real tracks: the slow part of training, which is cached."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from hashlib import sha256
from itertools import chain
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
from tonearm_liveness.training.scenes import SceneRenderer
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
PAIRS_PER_STEP = 2  # of the optimiser
PAIRS_PER_LAYER = 14  # how often each ready-made crowd or decoy may be used
ENCODED_SHARE = 0.35  # of the scenes: a head on Whisper needs fewer than a whole network does


def scene_features(
    music: Sequence[Floats], ambience: Ambience, encoder: InferenceSession, pairs: int, seed: int
) -> Arrays:
    """Each scene's summary and labels. The first of them also get Whisper's embeddings."""
    rng = np.random.default_rng(seed)
    renderer = SceneRenderer(ambience, 1 + pairs // PAIRS_PER_LAYER, rng)
    tracks = np.resize(rng.permutation(len(music)), pairs).tolist()
    summaries, embeddings, crowd, staged = [], [], [], []
    for number, scene in enumerate(chain.from_iterable(renderer.pair(music[track]) for track in tracks)):
        channels = spectrogram(np.pad(scene.samples, MARGIN, "reflect"))
        summaries.append(summarise(torch.from_numpy(channels[None]))[0].numpy().astype(np.float16))
        crowd.append(scene.crowd)
        staged.append(scene.staged)
        if number < 2 * pairs * ENCODED_SHARE:
            embeddings.append(encode(encoder, scene.samples).astype(np.float16))
    columns = {"summaries": summaries, "embeddings": embeddings, "crowd": crowd, "staged": staged}
    return {name: np.array(rows) for name, rows in columns.items()}


def track_features(samples: Floats, network: InferenceSession, encoder: InferenceSession) -> Arrays:
    """The fields of a track's `Activations` and `Embeddings`, as serving finds them."""
    with Recording.from_samples(samples, RATE) as recording:
        activations = screen(network, recording)
        embeddings = embed(encoder, recording, activations)
    return asdict(activations) | {"steps": embeddings.steps, "values": embeddings.values.astype(np.float16)}


@dataclass(frozen=True)
class Extracted:
    network: bytes  # the screen, trained
    scenes: Arrays
    tracks: list[Passes]
    twins: list[tuple[Passes, Passes]]  # the same music from another master and codec, or in part
    dubbed: dict[int, Passes]  # by row of the tracks: whole ones, with an audience added


def extract(tracks: pd.DataFrame, data: Path, cache: Path, steps: int, seed: int) -> Extracted:
    """Render scenes from the tracks marked `in_scenes`, train the screen on them, and run both passes on all tracks."""
    paths, encoder = list(tracks.path[tracks.in_scenes]), open_encoder()
    ambience = split_ambience(data)[0]
    recipe = [*map(digest, [*paths, *audio_files(data / "ambience")]), steps, seed]
    folder = cache / sha256(repr(recipe).encode()).hexdigest()[:12]

    def render() -> Arrays:
        music = [samples_of(path, cache) for path in paths]
        return scene_features(music, ambience, encoder, PAIRS_PER_STEP * steps, seed)

    def fit() -> Any:
        return np.frombuffer(fit_screen(scenes["summaries"], scenes["crowd"], scenes["staged"], steps, seed), np.uint8)

    scenes = cached_arrays(folder / "scenes.npz", render)
    network = cached(folder / "screen.npy", fit).tobytes()
    session = open_session(network)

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

    lengths = tracks.path.map(lambda path: len(samples_of(path, cache)))
    is_clip, is_whole = lengths <= LONGEST_TWIN_SECONDS * RATE, lengths >= WHOLE_STEPS * STEP
    twins = [(passes(path), passes(path, "twins")) for path in tracks.path[tracks.in_scenes & is_clip].head(TWINS)]
    # The real concerts are all excerpts, so a whole track must not sound like a studio for being whole.
    twins += [
        (passes(path), passes(path, "excerpts")) for path in tracks.path[tracks.in_scenes & is_whole].head(TWINS // 2)
    ]
    ovations = {row: passes(path, "dubbed") for row, path in tracks.path[~tracks.in_scenes & is_whole].items()}
    return Extracted(network, scenes, list(map(passes, tracks.path)), twins, ovations)
