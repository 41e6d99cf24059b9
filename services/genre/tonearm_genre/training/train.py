"""`tonearm train genre`."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import typer

from tonearm_genre.classifier import FORMAT, Inputs
from tonearm_genre.distribution import Distribution
from tonearm_genre.engine import DEFAULT_MODEL
from tonearm_genre.features import PARTS
from tonearm_genre.patches import PATCH_SECONDS, WINDOW_SECONDS
from tonearm_genre.training.clips import training_clips
from tonearm_genre.training.dataset import Example, read_examples
from tonearm_genre.training.fit import Trained, fit_model
from tonearm_genre.training.fit_distribution import fit_distribution
from tonearm_genre.training.fit_heads import fit_heads
from tonearm_genre.training.folds import FEWEST_ARTISTS, split_by_song, usable
from tonearm_genre.training.methods import TITLES, Method, reads
from tonearm_genre.training.metrics import genre_metrics
from tonearm_shared.models.cards import Card, check_name, write_model
from tonearm_shared.problems import InvalidInput
from tonearm_shared.training import options
from tonearm_shared.training.metrics import Metrics, rounded, table

PART_HELP = "A genre model, or the model of features, moods, subgenres and similarity, which needs --corpus."
NAME_HELP = "What `?model=` calls it. Unless given: `default` for musicnn, otherwise the method's name."


def _cross_validated(trained: Trained, distributions: list[Distribution], examples: list[Example]) -> Metrics:
    spec, answers = trained.spec, []
    for log_probabilities, distribution, example in zip(trained.held_out, distributions, examples, strict=True):
        row = distribution.discount(spec.calibration.probabilities(log_probabilities), example.embeddings)
        answers.append((spec.classes[row.argmax()], float(row.max()), bool(row.max() >= distribution.bounds.threshold)))
    return genre_metrics([example.clip for example in examples], answers)


def _described(examples: list[Example]) -> str:
    collections = sorted({example.clip.collection for example in examples})
    counts = sorted(Counter(label for example in examples for label in example.clip.labels).items())
    return f"{len(examples)} recordings ({', '.join(collections)}): {', '.join(f'{n} {label}' for label, n in counts)}."


def _train_features(corpus: Path | None, models: Path, licence: str, cache: Path | None, seed: int) -> None:
    if corpus is None:
        raise InvalidInput("--part features needs --corpus.")
    heads, card = fit_heads(corpus, licence, cache, seed)
    with write_model(models / PARTS.name, card) as folder:
        heads.save(folder)
    for title, metrics in card.figures.items():
        print(f"{card.data}\n{title}:\n\n{table('answer', metrics)}\nSaved in {models / PARTS.name / card.name}.")


def train(
    data: options.OptionalData = None,
    method: Annotated[Method, typer.Option(help="musicnn is the best; the rest are the published ones.")] = "musicnn",
    seconds: Annotated[int, typer.Option(help="Length of a published method's excerpts: 3 or 30.")] = PATCH_SECONDS,
    name: Annotated[str | None, typer.Option(help=NAME_HELP)] = None,
    out: options.Out = None,
    licence: Annotated[str, typer.Option(help="For the model's card.")] = "That of the training data.",
    cache: options.Cache = None,
    seed: options.Seed = 0,
    steps: options.Steps = None,
    corpus: options.Corpus = None,
    part: Annotated[Literal["genre", "features"], typer.Option(help=PART_HELP)] = "genre",
) -> None:
    """Train a genre model, cross-validated by artist and calibrated. A running server picks it up at once."""
    models = options.models_folder(out, "genre")
    if part == "features":
        _train_features(corpus, models, licence, cache, seed)
        return
    name = check_name(name or (DEFAULT_MODEL if method == "musicnn" else method))
    if name == PARTS.name:
        raise InvalidInput(f"The name {name!r} is taken. Choose another.")
    if seconds != PATCH_SECONDS and (seconds != WINDOW_SECONDS or method == "musicnn"):
        raise InvalidInput(f"--seconds must be {PATCH_SECONDS} or, for a published method, {WINDOW_SECONDS}.")
    features = Inputs(kind=reads(method), seconds=seconds)
    examples = usable(read_examples(training_clips(data, corpus), features, cache))
    trained = fit_model(method, features, examples, seed, steps)
    distribution, held_out_distributions = fit_distribution(examples, trained.spec.classes, seed)

    measured = _cross_validated(trained, held_out_distributions, examples)
    folding = "Cross-validated by artist"
    if by_song := split_by_song(examples):
        folding += f", but by song, which flatters, for lack of {FEWEST_ARTISTS} artists in {', '.join(by_song)}"
    sources = "--data DATA " * bool(data) + "--corpus CORPUS " * bool(corpus)
    card = Card(
        name=name,
        format=FORMAT,
        method=f"{TITLES[method]}, on {seconds} s excerpts, with temperature scaling.",
        data=_described(examples),
        licence=licence,
        figures={folding: rounded(measured)},
        limits="It knows only its classes. Music of another kind is often, but not always, called uncertain.",
        command=f"tonearm train genre {sources}--method {method} --seconds {seconds} --name {name} --seed {seed}",
    )
    with write_model(models, card) as folder:
        trained.save(folder)
        distribution.save(folder)
    print(f"{card.data}\n{folding}:\n\n{table('collection', measured)}")
    print(f"Saved in {models / name}.")
    if out is None:
        print(
            f"POST /v1/genre?model={name} serves it"
            + (", as does every request that names no model." if name == DEFAULT_MODEL else ".")
        )
