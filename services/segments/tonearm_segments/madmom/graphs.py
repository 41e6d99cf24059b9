"""madmom's beat and key networks, rebuilt as ONNX graphs from their weights."""

import numpy as np

from tonearm_segments.madmom.weights import beat_weights, key_weights
from tonearm_shared.models.graph import Graph

POOLED_AFTER = (1, 3, 5)  # the key network halves time and frequency after these convolutions


def beat_graph(number: int) -> bytes:
    """(frames, batch, 314) to (frames, batch, 3) probabilities of no beat, a beat within a bar and a downbeat."""
    graph, hidden, network = Graph(), "input", beat_weights(number)
    for layer in network.layers:
        inputs = (hidden, layer.weights, layer.recurrent, layer.bias, "", "", "", layer.peepholes)
        hidden = graph("LSTM", *inputs, direction="bidirectional", hidden_size=layer.recurrent.shape[-1])
        hidden = graph("Reshape", graph("Transpose", hidden, perm=[0, 2, 1, 3]), np.array([0, 0, -1]))
    logits = graph("Add", graph("MatMul", hidden, network.output), network.output_bias)
    return graph.serialise(
        {"input": ["frames", "batch", "features"]}, {"output": (graph("Softmax", logits), ["frames", "batch", 3])}
    )


def key_graph() -> bytes:
    """(batch, 1, frames, 105) to (batch, 24, frames // 8) logits, left unaveraged so that any span can be pooled."""
    graph, hidden = Graph(), "input"
    for index, layer in enumerate(key_weights()):
        hidden = graph("Conv", hidden, layer.kernel, layer.bias, auto_pad="SAME_UPPER")
        if index in POOLED_AFTER:
            hidden = graph("MaxPool", hidden, kernel_shape=[2, 2], strides=[2, 2])
        hidden = graph("Elu", hidden)  # the same after pooling as before it, on a quarter of the values
    logits = graph("ReduceMean", hidden, axes=[3], keepdims=0)
    return graph.serialise({"input": ["batch", 1, "frames", "bands"]}, {"output": (logits, ["batch", 24, "steps"])})
