"""Arrays that are slow to compute, kept between training runs."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track

from tonearm_shared.problems import Problem
from tonearm_shared.settings import Settings
from tonearm_shared.training.files import digest

Arrays = dict[str, NDArray[Any]]


def _keep(path: Path, save: Callable[[Path], None]) -> None:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        # An interrupted run must not leave half an array behind.
        partial = path.with_suffix(f".{os.getpid()}-{threading.get_ident()}{path.suffix}")
        save(partial)
        partial.replace(path)


def cached(path: Path, compute: Callable[[], NDArray[Any]], *, mapped: bool = False) -> NDArray[Any]:
    """One array, in a `.npy` file."""
    _keep(path, lambda partial: np.save(partial, compute()))
    array: NDArray[Any] = np.load(path, mmap_mode="r" if mapped else None)
    return array


def cached_arrays(path: Path, compute: Callable[[], Arrays]) -> Arrays:
    """Named arrays, in a `.npz` file."""
    _keep(path, lambda partial: np.savez(partial, allow_pickle=False, **compute()))
    with np.load(path) as stored:
        return dict(stored)


def extract_all(
    paths: Sequence[Path], extract: Callable[[Path], Arrays], kind: str, cache: Path | None
) -> list[Arrays | None]:
    """The arrays of each file, on TONEARM_THREADS threads, kept in `cache/kind` under the file's digest.

    None for a file that cannot be used, with the cause on standard error. Change `kind` when `extract` changes.
    """
    console = Console(stderr=True, markup=False)

    def attempt(path: Path) -> Arrays | None:
        try:
            if cache is None:
                return extract(path)
            return cached_arrays(cache / kind / f"{digest(path)}.npz", lambda: extract(path))
        except (Problem, OSError) as error:
            console.print(f"Skipped {path}: {error}", soft_wrap=True)
            return None

    with ThreadPoolExecutor(Settings().threads) as pool:
        results = pool.map(attempt, paths)
        return list(track(results, "Extracting", len(paths), console=console, disable=not console.is_terminal))
