"""The command-line options that training and evaluation share."""

from pathlib import Path
from typing import Annotated

import typer

from tonearm_shared.problems import InvalidInput

Data = Annotated[
    Path | None, typer.Option(help="Audio or MIDI with .lab files or SALAMI annotations.", exists=True, file_okay=False)
]
Clips = Annotated[
    Path | None, typer.Option(help="Clips with beats, tempo and key, laid out as GTZAN.", exists=True, file_okay=False)
]
Soundfonts = Annotated[Path, typer.Option(help="Holds sf2/ and sf3/, as Debian lays them out. For MIDI only.")]


def require_input(data: Path | None, clips: Path | None, corpus: Path | None) -> None:
    if not (data or clips or corpus):
        raise InvalidInput("Give --data or --corpus for sections, --clips for beats, tempo and key, or both.")
