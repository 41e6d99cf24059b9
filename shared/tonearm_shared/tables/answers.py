"""An answer for each row of a table, worked out block by block, with the user's other columns beside it."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, repeat
from typing import Any, NamedTuple

from pydantic_core import from_json

from tonearm_shared.contract.common import ModelRef
from tonearm_shared.tables.cells import OtherColumns
from tonearm_shared.tables.writing import OTHER_COLUMNS

Row = dict[str, Any]
Blocks = Iterator[list[Row]]


class AnswerRows(NamedTuple):
    model: ModelRef
    rows: Iterator[Row]


def answer_blocks(fields: Iterable[str], blocks: Blocks, others: OtherColumns | None) -> tuple[list[str], Blocks]:
    """The names of a flattened row, and the blocks with each row's `other_columns`."""
    names = [name for name in fields if name != OTHER_COLUMNS]
    uncollected = iter(lambda: _next_block(blocks), None)
    if not (others and others.names):
        return names, uncollected
    other_names = _distinct(others.names, names)
    return names + other_names, _with_others(uncollected, other_names, others.rows)


def _next_block(blocks: Blocks) -> list[Row] | None:
    # A block is a million small objects with no cycles among them. Searching them would add a third to the work.
    gc.disable()
    try:
        return next(blocks, None)
    finally:
        gc.enable()


def _distinct(names: Sequence[str], taken: Sequence[str]) -> list[str]:
    """The user's `rank` beside the answer's is `input_rank`, and a second `note` is `note_2`."""
    used = dict.fromkeys(taken)
    for name in names:
        stem = f"input_{name}" if name in taken else name or "unnamed"
        candidates = chain([stem], (f"{stem}_{number}" for number in count(2)))
        used[next(candidate for candidate in candidates if candidate not in used)] = None
    return list(used)[len(taken) :]


def _with_others(blocks: Blocks, names: Sequence[str], rows: Iterable[bytes]) -> Blocks:
    cells = map(from_json, rows)
    for block in blocks:
        for row in block:
            row[OTHER_COLUMNS] = dict(zip(names, chain(next(cells), repeat(None)), strict=False))
        yield block
