"""Write an ONNX graph one operator at a time.

The few protobuf messages are encoded here, with the field numbers of onnx.proto, because importing `onnx` would take
most of the service's start-up time.
"""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

OPSET = 17
IR_VERSION = 8
FLOAT, INT64 = 1, 7  # tensor types
INT, STRING, INTS = 2, 3, 7  # attribute types


def _varint(number: int) -> bytes:
    rest, low = divmod(number, 128)
    return bytes([low | 128]) + _varint(rest) if rest else bytes([low])


def _field(number: int, *values: int | str | bytes) -> bytes:
    """A field, repeated for each value: a whole number from 0 up, a text, or an encoded message."""
    parts = []
    for value in values:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _attribute(name: str, value: int | str | Sequence[int]) -> bytes:
    if isinstance(value, int):
        return _field(1, name) + _field(3, value) + _field(20, INT)
    if isinstance(value, str):
        return _field(1, name) + _field(4, value) + _field(20, STRING)
    return _field(1, name) + _field(8, *value) + _field(20, INTS)


def _value_info(name: str, shape: Sequence[int | str] = ()) -> bytes:
    dimensions = _field(1, *(_field(1 if isinstance(size, int) else 2, size) for size in shape))
    tensor = _field(1, FLOAT) + (_field(2, dimensions) if shape else b"")
    return _field(1, name) + _field(2, _field(1, tensor))


class Graph:
    """A float32 graph with one input and one output."""

    INPUT = "input"

    def __init__(self, input_shape: list[int | str]) -> None:
        self._input = _value_info(self.INPUT, input_shape)
        self._nodes: list[bytes] = []
        self._constants: list[bytes] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: int | str | Sequence[int]) -> str:
        """Append a node and return its output's name. An input is an earlier output's name, or a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{operator}_{len(self._nodes)}"
        encoded = (_attribute(*item) for item in sorted(attributes.items()))
        self._nodes.append(_field(1, *names) + _field(2, output) + _field(4, operator) + _field(5, *encoded))
        return output

    def serialize(self, output: str) -> bytes:
        graph = _field(1, *self._nodes) + _field(2, "tonearm") + _field(5, *self._constants)
        graph += _field(11, self._input) + _field(12, _value_info(output))
        return _field(1, IR_VERSION) + _field(7, graph) + _field(8, _field(1, "") + _field(2, OPSET))

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        kind, dtype = (FLOAT, "<f4") if value.dtype.kind == "f" else (INT64, "<i8")
        data = value.astype(dtype).tobytes()
        self._constants.append(_field(1, *value.shape) + _field(2, kind) + _field(8, name) + _field(9, data))
        return name
