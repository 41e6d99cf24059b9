"""Commands that run a server and look after its data."""

from pathlib import Path
from typing import Annotated

import typer

from tonearm.errors import CommandError
from tonearm.parts import SERVICE_NAMES

PARTS = ("gateway", *SERVICE_NAMES)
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
    """Start the gateway, the five services and the database."""
    from tonearm import server
    from tonearm_shared.settings import Settings

    if service not in (None, *PARTS):
        raise CommandError(f"There is no service {service!r}. Choose from {', '.join(PARTS)}.")
    server.serve(Settings(open=True) if open_to_all else Settings(), service, host, port, tls_cert, tls_key)
