"""`tonearm train hits`: learn a user's own chart, or rebuild the shipped ones."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from tonearm_hits.chart import FORMAT, Chart
from tonearm_hits.features import reason_of
from tonearm_hits.ranking import DEFAULT_CHARTS
from tonearm_hits.training import shipped
from tonearm_hits.training.dataset import read_dataset
from tonearm_hits.training.fitting import fit_chart
from tonearm_hits.training.own import learn_own_chart
from tonearm_hits.training.scoring import figure_line
from tonearm_shared.models.cards import Card, check_name, write_model
from tonearm_shared.settings import Settings
from tonearm_shared.tables import DateOrder

MAX_NAME_CHARACTERS = 60

Data = Annotated[
    Path, typer.Option(exists=True, help="Your chart as CSV, or the folder with the shipped charts' data.")
]
Target = Annotated[str, typer.Option(help="The column to learn: a rank, or a hit flag of 0 and 1.")]
Ignore = Annotated[list[str] | None, typer.Option(help="A column not to learn from. May be repeated.")]
Order = Annotated[DateOrder | None, typer.Option(help="How to read a date such as 01/02/2024.")]


def train(
    data: Data,
    target: Target = "rank",
    name: Annotated[str | None, typer.Option(help="For `?model=`. Default: the file's name.")] = None,
    ignore: Ignore = None,
    date_order: Order = None,
    output: Annotated[Path | None, typer.Option(help="Default: the folder that the server reads.")] = None,
) -> None:
    """Learn a chart from a table of releases. Any further columns of numbers become features."""
    output = output or Settings().models / "hits"
    if data.is_dir():
        _rebuild_shipped(data, output)
    else:
        _learn_own(data, target, check_name(name or _default_name(data)), ignore or [], date_order, output)


def _default_name(data: Path) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "-", data.name.partition(".")[0]).strip("-")[:MAX_NAME_CHARACTERS] or "chart"
    # Taking a shipped chart's name would change the answers of requests that pick none.
    return f"my-{name}" if name.lower() in DEFAULT_CHARTS else name


def _learn_own(
    data: Path, target: str, name: str, ignore: Sequence[str], order: DateOrder | None, output: Path
) -> None:
    table = read_dataset(data, target, ignore, order)
    own = learn_own_chart(table)
    options = [f"--ignore={column}" for column in ignore] + ([f"--date-order={order}"] if order else [])
    reasons = sorted({reason_of(feature) for feature in own.chart.layout.features} - {"start"})
    card = Card(
        name=name,
        format=FORMAT,
        method=f"LightGBM for the {'flag' if table.is_flag else 'rank'} {target!r}, from: {', '.join(reasons)}.",
        data=f"{len(table)} rows of {data.name}.",
        licence="That of your data.",
        figures=own.figures,
        limits=" ".join(["Every column of numbers is taken to be known before the release.", *own.notes]),
        command=shlex.join(
            ["tonearm", "train", "hits", "--data", data.name, "--target", target, "--name", name, *options]
        ),
    )
    typer.echo(f"{card.method}\n{card.limits}")
    _save(own.chart, card, output)
    typer.echo(f"Ask for it with POST /v1/hits/rank?model={name}")


def _rebuild_shipped(folder: Path, output: Path) -> None:
    zalo = shipped.read_shipped(folder, shipped.ZALO_FILE)
    card = shipped.ZALO_CARD.model_copy(update={"figures": dict(shipped.zalo_figures(zalo, folds=False))})
    _save(fit_chart(zalo, shipped.ZALO_RECIPE), card, output)

    hot100 = shipped.read_shipped(folder, shipped.HOT100_FILE)
    card = shipped.HOT100_CARD.model_copy(update={"figures": dict(shipped.hot100_figures(hot100))})
    _save(fit_chart(hot100, shipped.HOT100_RECIPE), card, output)


def _save(chart: Chart, card: Card, output: Path) -> None:
    with write_model(output, card) as folder:
        chart.save(folder)
    for split, figures in card.figures.items():
        typer.echo(figure_line(f"{card.name} {split}", figures))
    typer.echo(f"Saved to {output / card.name}")
