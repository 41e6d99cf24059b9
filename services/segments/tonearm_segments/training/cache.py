"""Arrays that are slow to compute, kept between runs."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def cached(path: Path, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial.npy")  # an interrupted run must not leave half an array behind
        np.save(partial, compute())
        partial.replace(path)
    return np.load(path)


def fingerprint(path: Path) -> str:
    """Names a file by its content too, so that a changed or namesake file is not taken for one already seen."""
    return f"{path.stem}.{zlib.crc32(path.read_bytes()):08x}"
