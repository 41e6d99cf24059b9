"""One way to print metrics, and to put them on a model's card."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

Metrics = Mapping[Any, Mapping[Any, Any]]  # by row, then by column; of a DataFrame, `frame.to_dict("index")`
PLACES = 3


def _plain(value: object) -> int | float | str | None:
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return None if math.isnan(value) else round(float(value), PLACES)
    return None if value is None else str(value)


def rounded(metrics: Metrics) -> dict[str, dict[str, Any]]:
    """In plain types, for a card's `figures`."""
    return {str(name): {str(key): _plain(value) for key, value in row.items()} for name, row in metrics.items()}


def table(corner: str, metrics: Metrics) -> str:
    """Aligned Markdown, as the docs hold it, with a column for each key that any row has. `corner` heads the rows."""
    rows = rounded(metrics)
    columns = list(dict.fromkeys(key for row in rows.values() for key in row))

    def cell(value: object) -> str:
        return "" if value is None else f"{value:.{PLACES}f}" if isinstance(value, float) else str(value)

    lines = [[corner, *columns], *([name, *(cell(row.get(key)) for key in columns)] for name, row in rows.items())]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines)


def print_table(corner: str, metrics: Metrics) -> None:
    print(table(corner, metrics), flush=True)
