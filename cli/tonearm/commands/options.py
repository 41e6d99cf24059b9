"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Url = Annotated[
    str | None,
    typer.Option(
        envvar="TONEARM_URL",
        help="Use this server, with the key in TONEARM_API_KEY if it needs one. Without it, none has to run.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Give the whole answer as JSON.")]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, max=64, help="Files at once. The default is two for each core."),
]
TableOutput = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write a .csv, .ndjson, .parquet or .json file, by its name.")
]
