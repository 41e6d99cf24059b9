"""The options that every `tonearm train` and `tonearm evaluate` shares."""

from pathlib import Path
from typing import Annotated

import typer

from tonearm_shared.settings import Settings

_DATA = typer.Option(help="The data, laid out as on the service's page of the docs.", exists=True)
Data = Annotated[Path, _DATA]
OptionalData = Annotated[Path | None, _DATA]
Corpus = Annotated[
    Path | None, typer.Option(help="A corpus: files.csv, tables of labels, and audio.", exists=True, file_okay=False)
]
Out = Annotated[Path | None, typer.Option(help="Where the model goes. By default, the folder that the server reads.")]
Cache = Annotated[Path | None, typer.Option(help="Keeps features for the next run.")]
Seed = Annotated[int, typer.Option(help="Of everything random, so that a run can be repeated.")]
Steps = Annotated[int | None, typer.Option(min=1, help="Steps of the optimiser. By default, the shipped model's.")]


def models_folder(out: Path | None, service: str) -> Path:
    return out or Settings().models / service


def cache_folder(cache: Path | None, service: str) -> Path:
    """For training that cannot do without a cache."""
    return cache or Settings().home / "cache" / service
