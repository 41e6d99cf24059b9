"""Showing how far a run over many files has come."""

import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from tonearm.commands.output.terminal import console, note
from tonearm.library.batch import Outcome, side_by_side
from tonearm.library.files import path_text

T = TypeVar("T")
RATE_WINDOW_SECONDS = 900
REFRESHES_PER_SECOND = 2


@contextmanager
def running(
    label: str,
    task: Callable[[Path], Outcome[T]],
    paths: Collection[Path],
    jobs: int,
    done_before: Collection[Path] = (),
    *,
    bar: bool = True,
) -> Iterator[tuple[Iterator[Outcome[T]], Counter[str]]]:
    """Yield the outcomes in order, and their counts as `new`, `skipped` and `failed`.

    Files that need no work stay out of the bar, or they would make the time left look short.
    """
    counts: Counter[str] = Counter()
    screen = console(stderr=True)
    progress = Progress(
        label,
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        "left",
        console=screen,
        transient=True,
        disable=not (bar and screen.is_terminal),
        redirect_stdout=sys.stdout.isatty(),
        refresh_per_second=REFRESHES_PER_SECOND,
        speed_estimate_period=RATE_WINDOW_SECONDS,
    )
    left = set(paths).difference(done_before)
    work = progress.add_task(label, total=len(left))

    def on_done(outcome: Outcome[T]) -> None:
        counts["finished"] += 1
        if outcome.path in left and outcome.skipped:
            left.remove(outcome.path)
            progress.tasks[0].total = len(left)  # `update` would forget the rate
        elif outcome.path in left:
            progress.advance(work)

    def reported(outcomes: Iterator[Outcome[T]]) -> Iterator[Outcome[T]]:
        for outcome in outcomes:
            yield outcome  # first, as tagging or exporting it may still fail
            counts["failed" if outcome.has_failed else "skipped" if outcome.skipped else "new"] += 1
            if outcome.error:
                note(f"{path_text(outcome.path)}: {outcome.error}")

    try:
        with progress, side_by_side(task, paths, jobs, on_done) as outcomes:
            yield reported(outcomes), counts
    except KeyboardInterrupt:
        note(f"Stopped after {counts['finished']:,} of {len(paths):,} files. Run the same command to go on.")
        raise
