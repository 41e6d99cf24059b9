"""Whether a patch is sung, by Whisper's encoder, which is too slow to serve. Needs PyTorch."""

from pathlib import Path

import numpy as np
from torch import Tensor

from tonearm_genre.patches import PATCH_SAMPLES
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.dsp.whisper import log_mel
from tonearm_shared.models.onnx import open_session
from tonearm_shared.training.export import quantise, to_onnx
from tonearm_shared.training.whisper import WhisperEncoder


class Encoder(WhisperEncoder):
    """From log-mel to the mean output of the last layer."""

    def forward(self, mel: Tensor) -> Tensor:
        *_, last = self.layers(mel, self.depth)
        return last.mean(dim=1)


class Whisper:
    def __init__(self, file: Path) -> None:
        example = {"mel": log_mel(np.zeros(PATCH_SAMPLES, np.float32))[None]}
        self._session = open_session(quantise(to_onnx(Encoder(file), example, ["embedding"], free_axes=[])))

    def embed(self, patch: Floats) -> Floats:
        embedding: Floats = self._session.run(None, {"mel": log_mel(patch)[None]})[0][0]
        return embedding
