"""Commands that run a server and look after its data."""

import sys
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from tonearm.errors import CommandError
from tonearm_shared.contract.registry import CONTENTS, SERVICES

if TYPE_CHECKING:
    from tonearm_shared.settings import Settings

T = TypeVar("T")
PARTS = ("gateway", *SERVICES)
PANEL = "Server"

app = typer.Typer()


@app.command(rich_help_panel=PANEL)
def serve(
    service: Annotated[str | None, typer.Argument(help=f"Run only one of {', '.join(PARTS)}.")] = None,
    host: Annotated[str, typer.Option(help="Any address but loopback needs API keys or --open.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    open_to_all: Annotated[bool, typer.Option("--open", help="Serve the network without keys.")] = False,
    tls_cert: Annotated[Path | None, typer.Option(exists=True, help="Serve HTTPS with this PEM certificate.")] = None,
    tls_key: Annotated[Path | None, typer.Option(exists=True, help="Its private key, if in another file.")] = None,
) -> None:
    """Start the gateway, the services and the database."""
    from tonearm.runtime import server
    from tonearm_shared.settings import Settings

    if service not in (None, *PARTS):
        raise CommandError(f"There is no service {service!r}. Choose from {', '.join(PARTS)}.")
    server.serve(Settings(open=True) if open_to_all else Settings(), service, host, port, tls_cert, tls_key)


@app.command(rich_help_panel=PANEL)
def migrate() -> None:
    """Bring the database's tables up to date. A server does this itself unless TONEARM_MIGRATE is false."""
    from tonearm.runtime import owners

    migrated = owners.installed_owners()
    on_database(lambda settings: owners.migrate(settings, migrated))
    print(f"Up to date: {', '.join(owner.name for owner in migrated)}.")


@app.command(rich_help_panel=PANEL)
def backup(file: Annotated[Path, typer.Argument(dir_okay=False)]) -> None:
    """Write the catalog, the library, the jobs and your own models to a ZIP file. Servers may keep running."""
    from tonearm.commands.output.destination import check_output
    from tonearm.runtime.backup import back_up, is_backup

    if file.exists() and not file.is_file():
        raise CommandError(f"{file} is not a regular file. Choose another name.")
    check_output(file, is_same_kind=is_backup)
    rows = on_database(lambda settings: back_up(settings, file))
    counts = [f"{table}: {rows[table]}" for table in (*CONTENTS, "models") if table in rows]
    print(f"Wrote {file} ({', '.join(counts)}).")


@app.command(rich_help_panel=PANEL)
def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, allow_dash=True, help="Or - for a pipe.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite the data and models that are there.")] = False,
) -> None:
    """Load a backup into the embedded database, or the one at TONEARM_DATABASE_URL, and its models into place."""
    import shutil
    import tempfile

    from tonearm.runtime.restore import restore

    piped = str(file) == "-"
    name = "standard input" if piped else str(file)
    with tempfile.TemporaryFile() if piped else file.open("rb") as archive:
        if piped:  # a ZIP file is read from its end
            shutil.copyfileobj(sys.stdin.buffer, archive)
        on_database(lambda settings: restore(settings, archive, name, replace=replace))
    print(f"Restored {name}.")


def on_database(work: "Callable[[Settings], Coroutine[None, None, T]]") -> T:
    import asyncio

    from tonearm.runtime.stack import with_database
    from tonearm_shared.logs import configure_logs
    from tonearm_shared.settings import Settings

    configure_logs("error")  # a fault is the command's one line
    with with_database(Settings()) as settings:
        return asyncio.run(work(settings))
