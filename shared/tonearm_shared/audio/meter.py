"""K-weighted power of the original channels, measured block by block."""

from fractions import Fraction

import av
import av.filter
import numpy as np
from numpy.typing import NDArray

from tonearm_shared.audio.loudness import STEP_SECONDS, k_weighting

SURROUND_WEIGHT = 1.41
CHANNEL_WEIGHTS = {"LFE": 0.0, "LFE2": 0.0} | dict.fromkeys(("BL", "BR", "BC", "SL", "SR"), SURROUND_WEIGHT)


class PowerMeter:
    """Runs FFmpeg's biquads, since importing scipy.signal would cost each decoder a second and 60 MB."""

    def __init__(self, rate: int, channels: list[str]) -> None:
        self._rate = rate
        self._step = round(rate * STEP_SECONDS)
        self._weights = [CHANNEL_WEIGHTS.get(name, 1.0) for name in channels]
        self._graphs = [self._weighting_graph() for _ in channels]
        self._rests = [np.zeros(0, np.float32) for _ in channels]
        self._steps = [np.zeros(0, np.float32)]

    def _weighting_graph(self) -> av.filter.Graph:
        graph = av.filter.Graph()
        source = graph.add_abuffer(
            format="fltp", sample_rate=self._rate, layout="mono", time_base=Fraction(1, self._rate)
        )
        names = ("b0", "b1", "b2", "a0", "a1", "a2")
        stages = [
            graph.add("biquad", ":".join(f"{name}={value!r}" for name, value in zip(names, stage, strict=True)))
            for stage in k_weighting(self._rate)
        ]
        graph.link_nodes(source, *stages, graph.add("abuffersink")).configure()
        return graph

    def add(self, block: NDArray[np.float32]) -> None:
        """`block` is (channels, samples)."""
        total = np.zeros((len(self._rests[0]) + block.shape[1]) // self._step, np.float32)
        for channel, graph in enumerate(self._graphs):
            # A trace of DC keeps the filters out of denormal numbers, which are slow, during digital silence.
            frame = av.AudioFrame.from_ndarray(block[channel][None] + np.float32(1e-12), format="fltp", layout="mono")
            frame.sample_rate = self._rate
            graph.push(frame)
            weighted = np.concatenate([self._rests[channel], graph.pull().to_ndarray()[0]])
            steps = weighted[: len(total) * self._step].reshape(-1, self._step)
            self._rests[channel] = weighted[steps.size :]
            total += np.einsum("ij,ij->i", steps, steps) * (self._weights[channel] / self._step)
        self._steps.append(total)

    def power(self) -> NDArray[np.float32]:
        return np.concatenate(self._steps)
