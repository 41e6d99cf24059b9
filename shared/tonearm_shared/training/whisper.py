"""The encoder of Whisper (Radford et al. 2022), in a form that exports to ONNX in eight bits. Needs PyTorch."""

from collections.abc import Iterator
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

HEAD_WIDTH = 64
PREFIX = "model.encoder."


def taps(frames: Tensor, stride: int) -> Tensor:
    """Each frame beside its neighbours, which makes a convolution a matrix product: only those are quick in 8 bits."""
    padded = functional.pad(frames, (0, 0, 1, 1))
    return torch.cat([padded[:, :-2:stride], padded[:, 1:-1:stride], padded[:, 2::stride]], dim=2)


class WhisperEncoder(nn.Module):
    """Read from a `model.safetensors`. A subclass's `forward` pools what it wants of `layers`."""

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
        self.depth = sum(name.endswith("fc1.bias") for name in self.weights)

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

    def layers(self, mel: Tensor, count: int) -> Iterator[Tensor]:
        """From (windows, frames, bands) of log-mel, the first layers' outputs as (windows, frames / 2, width)."""
        hidden = functional.gelu(self.linear("conv1", taps(mel, 1)))
        hidden = functional.gelu(self.linear("conv2", taps(hidden, 2)))
        hidden = hidden + self.weights["embed_positions.weight"][: int(hidden.shape[1])].clone()
        for name in (f"layers.{layer}" for layer in range(count)):
            hidden = hidden + self.attention(f"{name}.self_attn", self.norm(f"{name}.self_attn_layer_norm", hidden))
            inner = functional.gelu(self.linear(f"{name}.fc1", self.norm(f"{name}.final_layer_norm", hidden)))
            hidden = hidden + self.linear(f"{name}.fc2", inner)
            yield hidden
