"""`tonearm train hits`: learn a user's own chart, or rebuild the shipped ones."""

import re
import shlex
from pathlib import Path
from typing import Annotated

import typer

from tonearm_hits.chart import FORMAT, Chart
from tonearm_hits.charts import DEFAULT_CHARTS
from tonearm_hits.features import reason_of
from tonearm_hits.training import shipped
from tonearm_hits.training.dataset import Source, read_dataset
from tonearm_hits.training.fit import fit_chart
from tonearm_hits.training.own import learn_own_chart
from tonearm_shared.models.cards import Card, check_name, write_model
from tonearm_shared.tables import DateOrder
from tonearm_shared.training.metrics import print_table, rounded
from tonearm_shared.training.options import Data, Seed, Steps, models_folder

MAX_NAME_CHARACTERS = 60

Target = Annotated[str, typer.Option(help="The column to learn: a rank, or a hit flag of 0 and 1.")]
Ignore = Annotated[list[str] | None, typer.Option(help="A column not to learn from. May be repeated.")]
Order = Annotated[DateOrder | None, typer.Option(help="How to read a date such as 01/02/2024.")]
Encoding = Annotated[str | None, typer.Option(help="Of a table that is not UTF-8, such as windows-1252.")]
Out = Annotated[Path | None, typer.Option("--out", "--output", help="By default, the folder that the server reads.")]


def train(
    data: Data,
    target: Target = "rank",
    name: Annotated[str | None, typer.Option(help="For `?model=`. Default: the file's name.")] = None,
    ignore: Ignore = None,
    date_order: Order = None,
    encoding: Encoding = None,
    out: Out = None,
    seed: Seed = 0,
    steps: Steps = None,
) -> None:
    """Learn a chart from a table of releases, or the shipped ones from a folder. Columns of numbers become features."""
    models = models_folder(out, "hits")
    if data.is_dir():
        _rebuild_shipped(data, models, seed, steps)
    else:
        source = Source(data, target, ignore or (), date_order, encoding)
        _learn_own(source, check_name(name or _default_name(data)), models, seed, steps)


def _default_name(data: Path) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "-", data.name.partition(".")[0]).strip("-")[:MAX_NAME_CHARACTERS] or "chart"
    # Taking a shipped chart's name would change the answers of requests that pick none.
    return f"my-{name}" if name.lower() in DEFAULT_CHARTS else name


def _learn_own(source: Source, name: str, models: Path, seed: int, steps: int | None) -> None:
    table, data, target = read_dataset(source), source.path, source.target
    own = learn_own_chart(table, seed, steps)
    given = {"date-order": source.date_order, "encoding": source.encoding, "seed": seed, "steps": steps}
    options = [f"--ignore={column}" for column in source.ignore]
    options += [f"--{option}={value}" for option, value in given.items() if value]
    reasons = sorted({reason_of(feature) for feature in own.chart.layout.features} - {"start"})
    card = Card(
        name=name,
        format=FORMAT,
        method=f"LightGBM for the {'flag' if table.is_flag else 'rank'} {target!r}, from: {', '.join(reasons)}.",
        data=f"{len(table)} rows of {data.name}.",
        licence="That of your data.",
        figures=rounded(own.figures),
        limits=" ".join(["Every column of numbers is taken to be known before the release.", *own.notes]),
        command=shlex.join(
            ["tonearm", "train", "hits", "--data", data.name, "--target", target, "--name", name, *options]
        ),
    )
    typer.echo(f"{card.method}\n{card.limits}")
    _save(own.chart, card, models)
    typer.echo(f"Ask for it with POST /v1/hits/rank?model={name}")


def _rebuild_shipped(folder: Path, models: Path, seed: int, steps: int | None) -> None:
    zalo, recipe = read_dataset(Source(folder / shipped.ZALO_FILE)), shipped.ZALO_RECIPE.tuned(seed, steps)
    figures = rounded(dict(shipped.zalo_metrics(zalo, recipe, folds=False)))
    _save(fit_chart(zalo, recipe), shipped.ZALO_CARD.model_copy(update={"figures": figures}), models)

    hot100, recipe = read_dataset(Source(folder / shipped.HOT100_FILE)), shipped.HOT100_RECIPE.tuned(seed, steps)
    figures = rounded(dict(shipped.hot100_metrics(hot100, recipe)))
    _save(fit_chart(hot100, recipe), shipped.HOT100_CARD.model_copy(update={"figures": figures}), models)


def _save(chart: Chart, card: Card, models: Path) -> None:
    with write_model(models, card) as folder:
        chart.save(folder)
    print_table(card.name, card.figures)
    typer.echo(f"Saved to {models / card.name}")
