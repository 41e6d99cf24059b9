"""PyTorch to ONNX, eight-bit weights, and the check that an export answers as its original does."""

import io
import logging
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray

from tonearm_shared.models.graph import OPSET
from tonearm_shared.models.onnx import open_session

if TYPE_CHECKING:
    import torch

Inputs = Mapping[str, NDArray[Any]]


def check_export(model: bytes | Path, inputs: Inputs, expected: Sequence[ArrayLike], tolerance: float = 1e-4) -> None:
    """Raise unless each output is within `tolerance` of the original's, as a share of its largest value."""
    for found, original in zip(open_session(model).run(None, dict(inputs)), map(np.asarray, expected), strict=True):
        limit = tolerance * max(1, np.abs(original).max())
        np.testing.assert_allclose(found, original, 0, limit, err_msg="The export differs from its original.")


def to_onnx(
    module: "torch.nn.Module", inputs: Inputs, outputs: Sequence[str], free_axes: Sequence[int] = (0,)
) -> bytes:
    """The module in evaluation mode, checked on the example `inputs`, whose `free_axes` may have any length."""
    import torch  # only this function needs it

    example, file = tuple(map(torch.from_numpy, inputs.values())), io.BytesIO()
    axes = {name: {axis: f"{name}_{axis}" for axis in free_axes} for name in inputs}
    names: dict[str, Any] = {"input_names": list(inputs), "output_names": list(outputs), "dynamic_axes": axes}
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):  # the newer exporter needs a further package
        expected = module.eval()(*example)
        torch.onnx.export(module, example, file, dynamo=False, opset_version=OPSET, **names)
    check_export(file.getvalue(), inputs, expected if isinstance(expected, tuple) else [expected])
    return file.getvalue()


def quantise(model: bytes, operators: Sequence[str] = ("MatMul",)) -> bytes:
    """Eight-bit weights for these operators. Activations are scaled for each call, so a batch's rows affect each other.

    Matrix products get faster; convolutions only get smaller.
    """
    from onnxruntime.quantization import quantize_dynamic  # slow to import

    logging.disable(logging.WARNING)  # it advises a step that these graphs do without
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "quantised.onnx")
            # With the full range, products overflow on x86 CPUs that lack VNNI.
            quantize_dynamic(onnx.load_from_string(model), path, list(operators), per_channel=True, reduce_range=True)
            return path.read_bytes()
    finally:
        logging.disable(logging.NOTSET)
