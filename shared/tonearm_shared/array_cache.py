"""Arrays that are slow to compute, kept between training runs."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def cached(path: Path, compute: Callable[[], NDArray[Any]], *, mapped: bool = False) -> NDArray[Any]:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial.npy")  # an interrupted run must not leave half an array behind
        np.save(partial, compute())
        partial.replace(path)
    return np.load(path, mmap_mode="r" if mapped else None)
