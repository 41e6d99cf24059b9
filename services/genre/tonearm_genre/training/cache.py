"""Arrays worked out from audio files on every core, and kept between runs if a folder is given."""

import hashlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track

from tonearm_shared.problems import Problem
from tonearm_shared.settings import Settings

Arrays = dict[str, NDArray[Any]]
CacheOption = Annotated[Path | None, typer.Option(help="Keep features in this folder, for the next run.")]


def extract_all(
    paths: Sequence[Path], extract: Callable[[Path], Arrays], name: str, cache: Path | None
) -> list[Arrays | None]:
    """None for a file that cannot be used, with the cause on standard error. `name` tells kinds of arrays apart."""
    console = Console(stderr=True, markup=False)

    def cached(path: Path) -> Arrays:
        if cache is None:
            return extract(path)
        with path.open("rb") as file:
            kept = cache / name / f"{hashlib.file_digest(file, 'sha256').hexdigest()}.npz"
        if not kept.exists():
            arrays = extract(path)
            kept.parent.mkdir(parents=True, exist_ok=True)
            partial = kept.with_suffix(f".{id(arrays)}.npz")
            np.savez(partial, allow_pickle=False, **arrays)
            partial.replace(kept)
        with np.load(kept) as stored:
            return dict(stored)

    def attempt(path: Path) -> Arrays | None:
        try:
            return cached(path)
        except (Problem, OSError) as error:
            console.print(f"Skipped {path}: {error}", soft_wrap=True)
            return None

    with ThreadPoolExecutor(Settings().threads) as pool:
        results = pool.map(attempt, paths)
        return list(track(results, "Listening", len(paths), console=console, disable=not console.is_terminal))
