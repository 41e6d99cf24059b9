"""`tonearm evaluate hits`: fit again on part of a chart, and score the rest."""

from typing import Annotated

import typer

from tonearm_hits.training import shipped
from tonearm_hits.training.dataset import Source, read_dataset
from tonearm_hits.training.own import learn_own_chart
from tonearm_hits.training.train import Encoding, Ignore, Order, Target
from tonearm_shared.training.metrics import print_table
from tonearm_shared.training.options import Data, Seed, Steps


def evaluate(
    data: Data,
    target: Target = "rank",
    ignore: Ignore = None,
    date_order: Order = None,
    encoding: Encoding = None,
    seed: Seed = 0,
    steps: Steps = None,
    published: Annotated[bool, typer.Option(help="Also score the competition's method on Zalo.")] = False,
) -> None:
    """Score the shipped charts' methods under each split, or those of your own chart, beside naive baselines."""
    if data.is_dir():
        zalo, hot100 = (read_dataset(Source(data / file)) for file in (shipped.ZALO_FILE, shipped.HOT100_FILE))
        recipe = shipped.ZALO_RECIPE.tuned(seed, steps)
        print_table("zalo", dict(shipped.zalo_metrics(zalo, recipe, folds=True, published=published)))
        print_table("hot100", dict(shipped.hot100_metrics(hot100, shipped.HOT100_RECIPE.tuned(seed, steps))))
        return
    own = learn_own_chart(read_dataset(Source(data, target, ignore or (), date_order, encoding)), seed, steps)
    print_table(data.name, own.figures)
    for note in own.notes:
        typer.echo(note)
