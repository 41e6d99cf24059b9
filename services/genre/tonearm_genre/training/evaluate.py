"""`tonearm evaluate genre`."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import typer

from tonearm_genre.baseline.comparison import METHODS, TABLE, Comparison
from tonearm_genre.baseline.plots import plot_confusions
from tonearm_genre.classifier import Inputs
from tonearm_genre.engine import DEFAULT_MODEL, GenreEngine
from tonearm_genre.training.clips import INDEX, collections_root, corpus_clips, read_clips, read_labels, training_clips
from tonearm_genre.training.dataset import read_examples
from tonearm_genre.training.methods import TITLES
from tonearm_genre.training.sources import across_sources
from tonearm_genre.training.trials import Trials
from tonearm_shared.problems import InvalidInput
from tonearm_shared.training import options
from tonearm_shared.training.files import audio_files
from tonearm_shared.training.metrics import print_table

Only = Literal["model", "published", "sources", "survey"]
ONLY_HELP = (
    "The served models' scores, the published comparison, electronic music across collections, "
    "or a count of the answers for unlabelled music."
)


def _score(trials: Trials, data: Path | None, corpus: Path | None) -> None:
    if data:
        indexed = any(collections_root(data).glob(f"*/{INDEX}"))
        if not (clips := [clip for clip in read_clips(data) if clip.split == "test" or not indexed]):
            raise InvalidInput(f"No row in the {INDEX} files of {data} has the split `test`.")
        print_table("collection", trials.genres(clips))
    if corpus:
        print_table("collection", trials.genres([clip for clip in corpus_clips(corpus) if clip.split == "test"]))
        print_table("answer", trials.heads(read_labels(corpus, "test")))
    print_table("change", trials.steadiness())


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
    data: options.OptionalData = None,
    only: Annotated[Only | None, typer.Option(help=ONLY_HELP)] = None,
    model: Annotated[str, typer.Option(help="The served model to measure.")] = DEFAULT_MODEL,
    plot: Annotated[Path, typer.Option(help="For the comparison's confusion matrices.")] = Path("genre-confusion.png"),
    cache: options.Cache = None,
    steps: options.Steps = None,
    corpus: options.Corpus = None,
) -> None:
    """Score the served models on held-out clips and, if the data has GTZAN's table, run the published comparison."""
    if not (folder := data or corpus):
        raise InvalidInput("Give --data, --corpus or both.")
    trials, gtzan = Trials(GenreEngine.loaded(), model), collections_root(folder) / "gtzan"
    if only == "survey":
        print_table("style", trials.survey(audio_files(folder)))
    if only == "sources":
        examples = read_examples(training_clips(data, corpus), Inputs(), cache)
        print_table("learnt from; tried on", across_sources(examples, "electronic"))
    if only in (None, "model"):
        _score(trials, data, corpus)
    if only in (None, "published") and (gtzan / TABLE).exists():
        _compare(gtzan, plot, cache, steps)
    elif only == "published":
        raise InvalidInput(f"The published comparison needs {gtzan / TABLE}.")
