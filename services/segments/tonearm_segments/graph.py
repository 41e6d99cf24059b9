"""Write an ONNX graph one operator at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

OPSET = 17
IR_VERSION = 8


class Graph:
    """A float32 graph with one input and one output."""

    INPUT = "input"

    def __init__(self, input_shape: list[int | str]) -> None:
        self._input = helper.make_tensor_value_info(self.INPUT, TensorProto.FLOAT, input_shape)
        self._nodes: list[Any] = []
        self._constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Append a node and return its output's name. An input is an earlier output's name, or a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def serialize(self, output: str) -> bytes:
        result = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "tonearm", [self._input], [result], self._constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)
        return bytes(model.SerializeToString())

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        dtype = np.float32 if value.dtype.kind == "f" else np.int64
        self._constants.append(numpy_helper.from_array(value.astype(dtype), name))
        return name
