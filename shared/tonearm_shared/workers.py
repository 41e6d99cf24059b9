"""CPU work off the event loop, on a fixed number of threads, with cancelling and progress."""

import asyncio
import contextvars
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING, ParamSpec, TypeVar

if TYPE_CHECKING:  # a decoder process has no metrics
    from tonearm_shared.metrics import Metrics

P = ParamSpec("P")
T = TypeVar("T")
Item = TypeVar("Item")

_abandoned: contextvars.ContextVar[threading.Event | None] = contextvars.ContextVar("abandoned", default=None)
_progress: contextvars.ContextVar[Callable[[float], None] | None] = contextvars.ContextVar("progress", default=None)


class Abandoned(Exception):
    """Nobody waits for this work any more."""


def checkpoint() -> None:
    """Call between long steps, so that a deadline or a client that hangs up frees the thread."""
    if (abandoned := _abandoned.get()) and abandoned.is_set():
        raise Abandoned


def report_progress(fraction: float) -> None:
    """Say how much of the current step is done, from 0 to 1."""
    if listener := _progress.get():
        listener(fraction)


@contextmanager
def progress_to(listener: Callable[[float], None]) -> Iterator[None]:
    token = _progress.set(listener)
    try:
        yield
    finally:
        _progress.reset(token)


class Workers:
    def __init__(self, threads: int, metrics: "Metrics") -> None:
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="worker")
        self._metrics = metrics

    async def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        abandoned = threading.Event()
        stage = getattr(work, "__qualname__", type(work).__name__)
        queued = time.perf_counter()

        def timed() -> T:
            _abandoned.set(abandoned)
            self._metrics.queue_seconds.labels(stage).observe(time.perf_counter() - queued)
            with self._metrics.compute_seconds.labels(stage).time():
                return work(*args, **kwargs)

        try:
            return await asyncio.wrap_future(self._pool.submit(contextvars.copy_context().run, timed))
        finally:
            abandoned.set()

    def map_ahead(self, work: Callable[[Item], T], items: Sequence[Item]) -> Iterator[T]:
        """`map` for work that releases the GIL: a free thread does the next item while the caller uses the last.

        What no thread has begun, the caller does itself, so a worker may call this and never waits for the queue.
        """
        begun = None
        for place, item in enumerate(items, 1):
            current, begun = begun, self._pool.submit(work, items[place]) if place < len(items) else None
            yield work(item) if current is None or current.cancel() else current.result()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
