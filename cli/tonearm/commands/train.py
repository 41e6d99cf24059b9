"""`tonearm train` and `tonearm evaluate`, which hand their options to a service's own functions."""

import os
from contextlib import ExitStack
from typing import Annotated

import typer

from tonearm.errors import CommandError
from tonearm.runtime.parts import part
from tonearm_shared.contract.registry import SERVICES

PASS_THROUGH = {"allow_extra_args": True, "ignore_unknown_options": True, "allow_interspersed_args": False}
Name = Annotated[str, typer.Argument(help=f"One of {', '.join(SERVICES)}. Add --help for its options.")]

app = typer.Typer()


def run(verb: str, name: str, arguments: list[str]) -> None:
    if name not in SERVICES:
        raise CommandError(f"There is no model family {name!r}. Choose from {', '.join(SERVICES)}.")
    command = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    command.command()(getattr(part(name, f"training.{verb}"), verb))
    with ExitStack() as stack:
        if SERVICES[name].tables and "--help" not in arguments:  # it may learn from what is stored
            from tonearm.runtime.stack import with_database
            from tonearm_shared.settings import Settings

            url = stack.enter_context(with_database(Settings())).database_url
            assert url
            os.environ["TONEARM_DATABASE_URL"] = url.get_secret_value()
        command(arguments, prog_name=f"tonearm {verb} {name}")


@app.command(context_settings=PASS_THROUGH, rich_help_panel="Models")
def train(context: typer.Context, name: Name) -> None:
    """Train a model on your own data, or rebuild a shipped one."""
    run("train", name, context.args)


@app.command(context_settings=PASS_THROUGH, rich_help_panel="Models")
def evaluate(context: typer.Context, name: Name) -> None:
    """Measure a model beside its baselines."""
    run("evaluate", name, context.args)
