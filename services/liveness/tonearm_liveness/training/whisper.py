"""The first layers of Whisper's encoder (Radford et al. 2022), which has heard a great many real audiences."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from tonearm_liveness.features import RATE, STEP, WHISPER_HOP, WINDOW, whisper_mel
from tonearm_liveness.sound import ENCODER, ENCODER_WEIGHTS
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.models.cards import Card, write_model
from tonearm_shared.samples import SAMPLES
from tonearm_shared.training.augment import normalise
from tonearm_shared.training.export import check_export, quantise, to_onnx
from tonearm_shared.training.whisper import WhisperEncoder

LAYERS = 3
KEPT_LAYERS = 2  # the last ones, whose outputs are the embedding
TOKENS_PER_STEP = STEP // WHISPER_HOP // 2
EIGHT_BIT_TOLERANCE = 0.2  # of the largest feature; the usual error is a tenth of that


class Encoder(WhisperEncoder):
    """From (windows, frames, 80) of log-mel to (windows, steps, features): each step's mean in the kept layers."""

    def forward(self, mel: Tensor) -> Tensor:
        steps = [hidden.unflatten(1, (-1, TOKENS_PER_STEP)).mean(dim=2) for hidden in self.layers(mel, LAYERS)]
        return torch.cat(steps[-KEPT_LAYERS:], dim=2)


def convert_whisper(source: Path, out: Path) -> Card:
    """From a download of `openai/whisper-base`: its `model.safetensors`, or a folder that holds it."""
    encoder = Encoder(source / "model.safetensors" if source.is_dir() else source)
    example = {"mel": whisper_mel(normalise(load_samples(SAMPLES["ode-to-joy"].path, RATE)[:WINDOW]))[None]}
    quantised = quantise(to_onnx(encoder, example, ["embeddings"], free_axes=[]))
    original = encoder(torch.from_numpy(example["mel"])).numpy()
    check_export(quantised, example, [original], EIGHT_BIT_TOLERANCE)
    card = Card(
        name=ENCODER,
        method=f"The convolutions and first {LAYERS} layers of the encoder of openai/whisper-base, in eight bits.",
        data="680,000 hours of audio from the web: Radford, Kim, Xu, Brockman, McLeavey and Sutskever, 2022.",
        licence="MIT, copyright 2022 OpenAI.",
        limits="It gives features, and no answer of its own. It was trained on speech, and is not trained further.",
        command="tonearm train liveness --whisper WHISPER --out PARTS",
    )
    with write_model(out, card) as folder:
        (folder / ENCODER_WEIGHTS).write_bytes(quantised)
        (folder / "LICENSE").write_text(Path(__file__).with_name("whisper-licence.txt").read_text())
        np.save(folder / "golden.npy", original[0].mean(axis=0).astype(np.float16))
    return card
