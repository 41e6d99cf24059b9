"""The musicnn checkpoints as ONNX graphs, without the filters that weight decay killed.

Pons and Serra, "musicnn: pre-trained convolutional neural networks for music audio tagging", 2019.
Most filters in the first layers have weights of zero, so each gives a constant. One channel of ones
stands in for them all, which leaves the outputs as they were, also where a layer pads with zeros.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import block_diag

from tonearm_genre.features import MEL_BANDS, PATCH_FRAMES
from tonearm_genre.tags import TAGS
from tonearm_shared.models.graph import Graph, Shape

NORM_EPSILON = 1e-3  # TensorFlow's default
DEAD_GAIN = 1e-4  # a filter whose norm, after batch normalisation, is below this gives a constant
SIMD_LANES = 8  # ONNX Runtime's fast convolutions want channels in multiples of this

Array = NDArray[np.float32]
Weights = dict[str, Array]
Pools = list[tuple[list[int], list[int]]]  # the window and strides of each block but the last

MSD_POOLS: Pools = [(window, window) for window in ([4, 1], [1, 4], [2, 2], [2, 2])]
MTT_POOLS: Pools = [(window, [2, 2]) for window in ([4, 1], [2, 2], [2, 2], [2, 2])]


@dataclass(frozen=True)
class Layer:
    """Convolution, ReLU, then `scale` and `shift`; `kernel` is (out, in, time, frequency)."""

    kernel: Array
    bias: Array
    scale: Array
    shift: Array


def _norm(weights: Weights, index: int) -> tuple[Array, Array]:
    name = f"batch_normalization_{index}" if index else "batch_normalization"
    scale = weights[f"{name}/gamma"] / np.sqrt(weights[f"{name}/moving_variance"] + NORM_EPSILON)
    return scale, weights[f"{name}/beta"] - scale * weights[f"{name}/moving_mean"]


def _layer(weights: Weights, name: str, norm: int) -> Layer:
    kernel = weights[f"{name}/kernel"].transpose(3, 2, 0, 1)
    return Layer(kernel, weights[f"{name}/bias"], *_norm(weights, norm))


def _prune(layer: Layer, multiple: int = 1) -> tuple[Layer, Array]:
    """The live filters and one that gives ones, and the matrix from their channels to the old."""
    gain = np.linalg.norm(layer.kernel.reshape(len(layer.bias), -1), axis=1) * abs(layer.scale)
    live = gain > DEAD_GAIN
    live[np.flatnonzero(~live)[: -(live.sum() + 1) % multiple]] = True
    constants = np.where(live, 0, np.maximum(layer.bias, 0) * layer.scale + layer.shift)
    pruned = Layer(
        np.concatenate([layer.kernel[live], np.zeros_like(layer.kernel[:1])]),
        np.append(layer.bias[live], 0),
        np.append(layer.scale[live], 0),
        np.append(layer.shift[live], 1),
    )
    return pruned, np.vstack([np.eye(len(live))[live], constants])


def _after(widen: Array, layer: Layer) -> Layer:
    """The layer, made to read pruned channels."""
    kernel = np.einsum("ni,oitf->ontf", widen, layer.kernel, optimize=True)
    return Layer(kernel, layer.bias, layer.scale, layer.shift)


def _activate(graph: Graph, x: str, layer: Layer) -> str:
    """ReLU, scale and shift, as a 1x1 convolution that keeps ONNX Runtime's blocked layout."""
    scale = layer.scale[:, None, None, None]
    return graph("Conv", graph("Relu", x), scale, layer.shift, group=len(scale))


def _block(graph: Graph, x: str, layer: Layer, pads: list[int], **pool: list[int]) -> str:
    """The layer, then max pooling, which goes first where that gives the same: it leaves less to do."""
    x = graph("Conv", x, layer.kernel, layer.bias, pads=pads)
    if pool and (layer.scale > -DEAD_GAIN).all():
        return _activate(graph, graph("MaxPool", x, **pool), layer)
    x = _activate(graph, x, layer)
    return graph("MaxPool", x, **pool) if pool else x


def _timbral(graph: Graph, spectrum: str, layer: Layer) -> str:
    """Filters dozens of bands wide, pooled over frequency.

    They are applied as products of Fourier transforms along the bands, in two fifths of the work.
    Pooling goes first, which is right because every filter of any weight here has a positive scale.
    """
    filters, _, frames, bands = layer.kernel.shape
    forward = np.fft.rfft(np.eye(MEL_BANDS)).T
    bins = len(forward)
    padded = graph("Pad", spectrum, np.array([0, 0, frames // 2, 0] * 2))
    basis = np.stack([forward.real, forward.imag], axis=1).reshape(-1, MEL_BANDS)
    x = graph("MatMul", basis, graph("Transpose", padded, perm=[0, 1, 3, 2]))
    windows = [graph("Slice", x, *np.array([[at], [at + PATCH_FRAMES], [3]])) for at in range(frames)]
    x = graph("Concat", *windows, axis=3)
    x = graph("Reshape", x, np.array([bins, 2 * frames, PATCH_FRAMES]))

    response = np.fft.rfft(layer.kernel[:, 0], MEL_BANDS).conj().transpose(2, 0, 1)
    product = np.block([[response.real, -response.imag], [response.imag, response.real]])
    x = graph("Reshape", graph("MatMul", product, x), np.array([2 * bins, -1]))
    inverse = np.stack([np.fft.irfft(part * np.eye(bins)) for part in (1, 1j)], axis=1)
    x = graph("MatMul", inverse.reshape(2 * bins, -1).T[: MEL_BANDS - bands + 1], x)
    x = graph("Reshape", graph("ReduceMax", x, axes=[0]), np.array([1, filters, PATCH_FRAMES, 1]))
    return _activate(graph, graph("Add", x, layer.bias[:, None, None]), layer)


def _normalised_input(graph: Graph, weights: Weights) -> str:
    scale, shift = _norm(weights, 0)
    return graph("Add", graph("Mul", graph("Unsqueeze", "patch", np.array([1])), scale), shift)


def _musicnn(graph: Graph, weights: Weights) -> tuple[list[str], str]:
    """Five filter shapes pooled over frequency, three residual layers, and 200 hidden units."""
    spectrum = _normalised_input(graph, weights)
    front, widens = [], []
    for index in range(5):
        layer, widen = _prune(_layer(weights, f"conv2d_{index}" if index else "conv2d", index + 1))
        frames, bands = layer.kernel.shape[2:]
        if bands > 1:
            front.append(_timbral(graph, spectrum, layer))
        else:
            pads = [(frames - 1) // 2, 0, frames // 2, 0]
            front.append(_block(graph, spectrum, layer, pads, kernel_shape=[1, MEL_BANDS]))
        widens.append(widen)

    maps = [graph("Concat", *front, axis=1)]
    for index in (5, 6, 7):
        layer = _layer(weights, f"conv2d_{index}", index + 1)
        # The original lays these layers' input channels along the frequency axis.
        layer = Layer(layer.kernel.swapaxes(1, 3), layer.bias, layer.scale, layer.shift)
        if index == 5:
            maps.append(_block(graph, maps[0], _after(block_diag(*widens), layer), [3, 0, 3, 0]))
        else:
            maps.append(graph("Add", _block(graph, maps[-1], layer, [3, 0, 3, 0]), maps[-1]))

    stacked = graph("Concat", *maps, axis=1)
    pools = [graph(pool, stacked) for pool in ("GlobalMaxPool", "GlobalAveragePool")]
    pooled = graph("Flatten", graph("Concat", *pools, axis=3))
    widen = np.kron(block_diag(*widens, np.eye(3 * len(layer.bias))), np.eye(len(pools)))
    scale, shift = _norm(weights, 9)
    kernel, bias = weights["dense/kernel"], weights["dense/bias"]
    dense = graph("Gemm", pooled, widen @ (scale[:, None] * kernel), shift @ kernel + bias)
    scale, shift = _norm(weights, 10)
    hidden = graph("Add", graph("Mul", graph("Relu", dense), scale), shift)
    return [hidden, pooled], graph("Gemm", hidden, weights["dense_1/kernel"], weights["dense_1/bias"])


def _vgg(graph: Graph, weights: Weights, pools: Pools = MSD_POOLS) -> tuple[list[str], str]:
    """Five blocks of 3x3 filters, which end in 256 hidden units.

    The pooling is that of the checkpoint's own graph. The package's Python code pools differently.
    """
    x = _normalised_input(graph, weights)
    widen = np.ones((1, 1), np.float32)
    for index, (window, strides) in enumerate(pools, start=1):
        layer, widen = _prune(_after(widen, _layer(weights, f"{index}CNN", index)), SIMD_LANES)
        x = _block(graph, x, layer, [1] * 4, kernel_shape=window, strides=strides)
    last = _after(widen, _layer(weights, "5CNN", 5))
    x = _block(graph, x, last, [1] * 4, kernel_shape=[4, 4], strides=[4, 4])
    hidden = graph("Flatten", graph("Transpose", x, perm=[0, 2, 3, 1]))
    return [hidden], graph("Gemm", hidden, weights["dense/kernel"], weights["dense/bias"])


def both_networks(musicnn: Weights, vgg: Weights) -> bytes:
    """One graph from a patch to the two networks' last layers side by side, and the mean of their tags."""
    graph = Graph()
    networks = _musicnn(graph, musicnn), _vgg(graph, vgg)
    embedding = graph("Concat", *(layer for layers, _ in networks for layer in layers), axis=1)
    tags = graph("Mean", *(graph("Sigmoid", logits) for _, logits in networks))
    outputs: dict[str, tuple[str, Shape]] = {"embedding": (embedding, [1, "units"]), "tags": (tags, [1, len(TAGS)])}
    return graph.serialise({"patch": [1, PATCH_FRAMES, MEL_BANDS]}, outputs)


def mtt_network(vgg: Weights) -> bytes:
    """A graph from a patch to MagnaTagATune's 50 tags."""
    graph = Graph()
    tags = graph("Sigmoid", _vgg(graph, vgg, MTT_POOLS)[1])
    return graph.serialise({"patch": [1, PATCH_FRAMES, MEL_BANDS]}, {"tags": (tags, [1, "tags"])})
