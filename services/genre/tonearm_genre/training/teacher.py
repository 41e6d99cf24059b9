"""Whether a patch is sung, by Whisper's encoder (Radford et al. 2022), which is too slow to serve. Needs PyTorch."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from tonearm_genre.patches import PATCH_SAMPLES, RATE
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.dsp.filterbanks import mel_filters
from tonearm_shared.dsp.stft import hann, magnitudes
from tonearm_shared.models.onnx import open_session
from tonearm_shared.training.export import quantise, to_onnx

FFT_SIZE, HOP, BANDS = 400, 160, 80
FRAMES = PATCH_SAMPLES // HOP
LEVEL_RANGE = 8  # powers of ten
HEAD_WIDTH = 64


class Encoder(nn.Module):
    """From (1, BANDS, FRAMES) of log-mel to the mean output of the last layer."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        self.parts = nn.ModuleDict()
        stored = {key.partition("encoder.")[2]: value.float() for key, value in load_file(file).items()}
        self.positions = stored["embed_positions.weight"][: FRAMES // 2].clone()
        self.depth = sum(key.endswith("fc1.bias") for key in stored)
        for name in (
            key.removesuffix(".weight") for key in stored if key.startswith(("conv", "layers.")) and "weight" in key
        ):
            outputs, *inputs = (weight := stored[f"{name}.weight"]).shape
            part: nn.Module
            if name.startswith("conv"):
                part = nn.Conv1d(inputs[0], outputs, 3, stride=int(name[-1]), padding=1)
            else:
                part = nn.Linear(inputs[0], outputs) if inputs else nn.LayerNorm(outputs)
            part.load_state_dict({"weight": weight, "bias": stored.get(f"{name}.bias", torch.zeros(outputs))})
            self.parts[name.replace(".", "_")] = part

    def _layer(self, index: int, tokens: Tensor) -> Tensor:
        def part(name: str, inputs: Tensor) -> Tensor:
            outputs: Tensor = self.parts[f"layers_{index}_{name}"](inputs)
            return outputs

        normal = part("self_attn_layer_norm", tokens)
        q, k, v = (part(f"self_attn_{x}_proj", normal).unflatten(2, (-1, HEAD_WIDTH)).transpose(1, 2) for x in "qkv")
        attended = functional.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)
        tokens = tokens + part("self_attn_out_proj", attended)
        return tokens + part("fc2", functional.gelu(part("fc1", part("final_layer_norm", tokens))))

    def forward(self, mel: Tensor) -> Tensor:
        tokens = functional.gelu(self.parts["conv2"](functional.gelu(self.parts["conv1"](mel)))).transpose(1, 2)
        tokens = tokens + self.positions
        for index in range(self.depth):
            tokens = self._layer(index, tokens)
        return tokens.mean(dim=1)


class Whisper:
    def __init__(self, file: Path) -> None:
        example = {"mel": np.zeros((1, BANDS, FRAMES), np.float32)}
        self._session = open_session(quantise(to_onnx(Encoder(file), example, ["embedding"], free_axes=[])))
        self._window, self._filters = hann(FFT_SIZE), mel_filters(RATE, FFT_SIZE, BANDS)

    def embed(self, patch: Floats) -> Floats:
        power = magnitudes(np.pad(patch, FFT_SIZE // 2, "reflect"), self._window, HOP)[:FRAMES] ** 2
        level = np.log10(1e-10 + power @ self._filters).T
        mel = (level.clip(level.max() - LEVEL_RANGE) / 4 + 1).astype(np.float32)
        embedding: Floats = self._session.run(None, {"mel": mel[None]})[0][0]
        return embedding
