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
Encoding = Annotated[
    str | None, typer.Option(help="Of a table that is not UTF-8, such as windows-1252, windows-1251 or shift_jis.")
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, max=64, help="Files at once. The default is two for each core."),
]
TableOutput = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write a .csv, .ndjson, .parquet or .json file, by its name.")
]
