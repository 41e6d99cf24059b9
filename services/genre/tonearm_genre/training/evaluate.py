"""`tonearm evaluate genre`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import typer

from tonearm_genre.baseline.comparison import METHODS, TABLE, Comparison
from tonearm_genre.baseline.plots import plot_confusions
from tonearm_genre.engine import DEFAULT_MODEL, GenreEngine
from tonearm_genre.training.clips import INDEX, collections_root, read_clips
from tonearm_genre.training.methods import TITLES
from tonearm_genre.training.trials import Classify, score, survey
from tonearm_shared.problems import InvalidInput
from tonearm_shared.training import options
from tonearm_shared.training.files import audio_files
from tonearm_shared.training.metrics import print_table

DATA_HELP = "Collections that each have a clips.csv, or a folder for each genre with audio the model has not seen."
ONLY_HELP = "The served model's scores, the published comparison, or a count of the answers for unlabelled music."


def _score(classify: Classify, data: Path) -> None:
    indexed = any(collections_root(data).glob(f"*/{INDEX}"))
    clips = [clip for clip in read_clips(data) if clip.split == "test" or not indexed]
    if not clips:
        raise InvalidInput(f"No row in the {INDEX} files of {data} has the split `test`.")
    accuracy, steadiness = score(classify, clips)
    print_table("collection", accuracy)
    print_table("change", steadiness)


def _compare(gtzan: Path, plot: Path, cache: Path | None, steps: int | None) -> None:
    comparison = Comparison(gtzan, cache)
    print_table("features", comparison.agreement())
    print_table("rows", comparison.sizes())
    outcomes = [list(comparison.outcomes(method, steps)) for method in METHODS]
    accuracy = {
        TITLES[method]: {each.setting: float(np.mean(each.truth == each.found)) for each in row}
        for method, row in zip(METHODS, outcomes, strict=True)
    }
    print_table("accuracy", accuracy)
    plot_confusions(outcomes, plot)
    print(f"The confusion matrices are in {plot}.")


def evaluate(
    data: Annotated[Path, typer.Option(help=DATA_HELP, exists=True, file_okay=False)],
    only: Annotated[Literal["model", "published", "survey"] | None, typer.Option(help=ONLY_HELP)] = None,
    model: Annotated[str, typer.Option(help="The served model to measure.")] = DEFAULT_MODEL,
    plot: Annotated[Path, typer.Option(help="For the comparison's confusion matrices.")] = Path("genre-confusion.png"),
    cache: options.Cache = None,
    steps: options.Steps = None,
) -> None:
    """Score a served model on held-out clips and, if the data has GTZAN's table, run the published comparison."""
    classify = partial(GenreEngine.loaded().classify, model=model)
    gtzan = collections_root(data) / "gtzan"
    if only == "survey":
        print_table("style", survey(classify, audio_files(data)))
    if only in (None, "model"):
        _score(classify, data)
    if only in (None, "published") and (gtzan / TABLE).exists():
        _compare(gtzan, plot, cache, steps)
    elif only == "published":
        raise InvalidInput(f"The published comparison needs {gtzan / TABLE}.")
