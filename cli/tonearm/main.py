"""The `tonearm` command. Each command imports what it needs when it runs, so that `--help` answers at once."""

import atexit
import gc
import os
import sys

import typer

from tonearm.commands import analyze, catalog, demo, identify, library, operate, tracks, train
from tonearm.errors import CommandError, describe

GC_ALLOCATIONS = 50_000  # between collections

app = typer.Typer(
    help="Self-hosted music analysis.", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
app.add_typer(analyze.app)
app.add_typer(tracks.app)
app.add_typer(library.app, rich_help_panel="Analysis")
app.add_typer(identify.app)
app.add_typer(catalog.app, rich_help_panel=identify.PANEL)
app.add_typer(operate.app)
app.add_typer(demo.app)
app.add_typer(train.app)


def one_line(error: Exception) -> str | None:
    """The message for a failure that the user can put right."""
    from pydantic import ValidationError

    from tonearm.runtime.parts import missing
    from tonearm_shared.problems import Problem

    if isinstance(error, ValidationError) and error.title == "Settings":
        return " ".join(f"TONEARM_{str(fault['loc'][0]).upper()}: {fault['msg']}." for fault in error.errors())
    if isinstance(error, ModuleNotFoundError):
        return str(missing(error, "all"))
    if isinstance(error, OSError):
        return describe(error)
    return str(error) if isinstance(error, CommandError | Problem) else None


def trim_start_and_exit() -> None:
    """Most of a short command's time goes on imports, and on collecting their objects, none of which is garbage."""
    gc.set_threshold(GC_ALLOCATIONS)
    atexit.register(gc.freeze)
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]  # httpx's own command, with rich and pygments


def main() -> None:
    trim_start_and_exit()
    if sys.argv[1:2] not in (["train"], ["evaluate"]):
        # Requests run side by side, and threads that start in a library would ignore a limit set later.
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app()
    except Exception as error:
        if (message := one_line(error)) is None:
            raise
        sys.exit(f"tonearm: {' '.join(message.split())}")
