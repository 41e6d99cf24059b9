"""`tonearm evaluate hits`: fit again on part of a chart, and score the rest."""

from collections.abc import Iterable
from typing import Annotated

import typer

from tonearm_hits.training import shipped
from tonearm_hits.training.dataset import read_dataset
from tonearm_hits.training.own import learn_own_chart
from tonearm_hits.training.scoring import Figures, figure_line
from tonearm_hits.training.train import Data, Ignore, Order, Target


def evaluate(
    data: Data,
    target: Target = "rank",
    ignore: Ignore = None,
    date_order: Order = None,
    published: Annotated[bool, typer.Option(help="Also score the competition's method on Zalo.")] = False,
) -> None:
    """Score the shipped charts' methods under each split, or those of your own chart, beside naive baselines."""
    if data.is_dir():
        zalo = shipped.read_shipped(data, shipped.ZALO_FILE)
        _show("zalo", shipped.zalo_figures(zalo, folds=True, published=published))
        _show("hot100", shipped.hot100_figures(shipped.read_shipped(data, shipped.HOT100_FILE)))
        return
    own = learn_own_chart(read_dataset(data, target, ignore or [], date_order))
    _show(data.name, own.figures.items())
    for note in own.notes:
        typer.echo(note)


def _show(chart: str, splits: Iterable[tuple[str, Figures]]) -> None:
    for split, figures in splits:
        typer.echo(figure_line(f"{chart} {split}", figures))
