"""One task on many files at once."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing.pool import AsyncResult, ThreadPool
from pathlib import Path
from typing import Generic, TypeVar

from tonearm.client import Analysis, ApiError
from tonearm.errors import describe
from tonearm.library.cue import Track

T = TypeVar("T")
# Results wait for their turn, so this bounds memory. It is wide so that one long file does not idle the other cores.
WINDOW_FILES = 512
# These end the run, as every later file would meet them. None can be a file's doing, or no run would get past it.
FATAL_CODES = ("unreachable", "unauthorized", "forbidden")


@dataclass
class Outcome(Generic[T]):
    path: Path
    result: T | None = None
    error: str | None = None
    skipped: bool = False
    """The work had been done before."""
    tracks: "list[tuple[Track, Outcome[T]]]" = field(default_factory=list)
    """Of an album in one file, in place of a result."""

    @property
    def has_failed(self) -> bool:
        return all(outcome.has_failed for _, outcome in self.tracks) if self.tracks else bool(self.error)


Outcomes = Iterator[Outcome[Analysis]]


def attempt(task: Callable[[Path], Outcome[T]], path: Path) -> Outcome[T]:
    """A bad file is an outcome like any other."""
    try:
        return task(path)
    except OSError as error:
        return Outcome(path, error=f"{error.strerror}." if error.filename == str(path) else describe(error))
    except ApiError as error:
        return failure(path, error)


def failure(path: Path, error: ApiError, known: T | None = None) -> Outcome[T]:
    if error.code in FATAL_CODES:
        raise error
    return Outcome(path, known, error.detail)


@contextmanager
def side_by_side(
    task: Callable[[Path], Outcome[T]], paths: Iterable[Path], jobs: int, on_done: Callable[[Outcome[T]], None]
) -> Iterator[Iterator[Outcome[T]]]:
    """Yield the outcomes in the order of `paths`. `on_done` hears of each as it ends, always on one thread."""

    def outcomes(pool: ThreadPool) -> Iterator[Outcome[T]]:
        waiting: deque[AsyncResult[Outcome[T]]] = deque()
        for path in paths:
            waiting.append(pool.apply_async(attempt, (task, path), callback=on_done))
            if len(waiting) >= WINDOW_FILES:
                yield waiting.popleft().get()
        while waiting:
            yield waiting.popleft().get()

    # Unlike an executor's, this pool's threads do not hold up an exit after Ctrl-C.
    with ThreadPool(jobs) as pool:
        yield outcomes(pool)
