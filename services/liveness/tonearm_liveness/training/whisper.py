"""The first layers of Whisper's encoder (Radford et al. 2022), which has heard a great many real audiences."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from tonearm_liveness.features import RATE, STEP, WHISPER_HOP, WINDOW, whisper_mel
from tonearm_liveness.sound import ENCODER, ENCODER_WEIGHTS
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.models.cards import Card, write_model
from tonearm_shared.samples import SAMPLES
from tonearm_shared.training.augment import normalise
from tonearm_shared.training.export import check_export, quantise, to_onnx

LAYERS = 3
KEPT_LAYERS = 2  # the last ones, whose outputs are the embedding
TOKENS_PER_STEP = STEP // WHISPER_HOP // 2
EIGHT_BIT_TOLERANCE = 0.2  # of the largest feature; the usual error is a tenth of that
HEAD_WIDTH = 64
PREFIX = "model.encoder."


def taps(frames: Tensor, stride: int) -> Tensor:
    """Each frame beside its neighbours, which makes a convolution a matrix product: only those are quick in 8 bits."""
    padded = functional.pad(frames, (0, 0, 1, 1))
    return torch.cat([padded[:, :-2:stride], padded[:, 1:-1:stride], padded[:, 2::stride]], dim=2)


class Encoder(nn.Module):
    """From (windows, frames, 80) of log-mel to (windows, steps, features): each step's mean in the kept layers."""

    def __init__(self, weights: Path) -> None:
        super().__init__()
        self.weights = {
            name.removeprefix(PREFIX): tensor.float()
            for name, tensor in load_file(weights).items()
            if name.startswith(PREFIX)
        }
        # Only parameters are exported in a form that can be quantised.
        self.matrices = nn.ParameterDict(
            {
                name.replace(".", "_"): nn.Parameter(tensor.transpose(1, -1).flatten(1).T.contiguous(), False)
                for name, tensor in self.weights.items()
                if tensor.ndim > 1
            }
        )
        self.width = len(self.weights["conv1.bias"])

    def linear(self, name: str, inputs: Tensor) -> Tensor:
        product = inputs @ self.matrices[f"{name}.weight".replace(".", "_")]
        return product + self.weights[f"{name}.bias"] if f"{name}.bias" in self.weights else product

    def norm(self, name: str, inputs: Tensor) -> Tensor:
        return functional.layer_norm(inputs, [self.width], self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def attention(self, name: str, inputs: Tensor) -> Tensor:
        query, key, value = (
            self.linear(f"{name}.{part}_proj", inputs).unflatten(2, (-1, HEAD_WIDTH)).transpose(1, 2) for part in "qkv"
        )
        attended = functional.scaled_dot_product_attention(query, key, value)
        return self.linear(f"{name}.out_proj", attended.transpose(1, 2).flatten(2))

    def forward(self, mel: Tensor) -> Tensor:
        hidden = functional.gelu(self.linear("conv1", taps(mel, 1)))
        hidden = functional.gelu(self.linear("conv2", taps(hidden, 2)))
        hidden = hidden + self.weights["embed_positions.weight"][: int(hidden.shape[1])].clone()
        steps = []
        for name in (f"layers.{layer}" for layer in range(LAYERS)):
            hidden = hidden + self.attention(f"{name}.self_attn", self.norm(f"{name}.self_attn_layer_norm", hidden))
            inner = functional.gelu(self.linear(f"{name}.fc1", self.norm(f"{name}.final_layer_norm", hidden)))
            hidden = hidden + self.linear(f"{name}.fc2", inner)
            steps.append(hidden.unflatten(1, (-1, TOKENS_PER_STEP)).mean(dim=2))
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
