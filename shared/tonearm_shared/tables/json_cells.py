"""Find the table in a JSON body: `{"tracks": [{...}]}`, or just the list."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic_core import to_json

from tonearm_shared.problems import TooLarge
from tonearm_shared.tables.cells import (
    MAX_COLUMNS,
    Cell,
    Cells,
    InvalidTable,
    clean_text,
    locate,
    other_positions,
    picker,
    require_columns,
    too_many_rows,
)
from tonearm_shared.tables.columns import SECONDS_PER_UNIT
from tonearm_shared.tables.header import HeaderMatcher
from tonearm_shared.workers import checkpoint

ROWS_KEY = "tracks"
# Exports from Spotify's API nest an album, its images and the artists in each track.
MAX_OBJECTS_PER_ROW = 20
SCALARS = frozenset({str, int, float, type(None)})


@dataclass(frozen=True, eq=False)
class Layout:
    """The keys that some objects share, and those among them whose values are needed."""

    names: tuple[str, ...]
    needed: Sequence[str]
    pick: Callable[[dict[str, Any]], Sequence[Any]]


@dataclass(slots=True)
class Pruned:
    """A JSON object, with only the values that are needed."""

    layout: Layout
    values: Sequence[Any]

    def as_dict(self) -> dict[str, Any]:
        return dict(zip(self.layout.needed, self.values, strict=True))


def json_cells(text: str, matcher: HeaderMatcher, max_rows: int, keep_others: bool) -> Cells:
    """The wanted columns of the list of objects under `ROWS_KEY`."""
    rows = _rows(text, matcher, max_rows, keep_others)
    cells = Cells(row_numbers=list(range(1, len(rows) + 1)))
    alike: dict[Layout, list[int]] = defaultdict(list)
    for index, row in enumerate(rows):
        if not isinstance(row, Pruned):
            raise InvalidTable(f'Row {index + 1} is not an object such as {{"title": "…"}}.')
        alike[row.layout].append(index)
    columns: dict[str, list[Cell]] = defaultdict(lambda: [None] * len(rows))
    is_read: dict[str, bool] = {}
    kept: dict[str, None] = {}
    for layout, indices in alike.items():
        found = locate(matcher, layout.names)
        taken = {match.position for match in found.values()}
        is_read |= {name: is_read.get(name) or at in taken for at, name in enumerate(layout.names)}
        kept |= {layout.names[at]: None for at in other_positions(matcher, found, layout.names) if keep_others}
        if len(is_read) > MAX_COLUMNS:
            raise TooLarge(f"The table has more than {MAX_COLUMNS} columns.")
        given = dict(zip(layout.needed, zip(*(rows[index].values for index in indices), strict=True), strict=True))
        for name, match in found.items():
            column, is_time = columns[name], match.unit in SECONDS_PER_UNIT
            for index, value in zip(indices, given[layout.names[match.position]], strict=True):
                if type(value) not in SCALARS:
                    value = _as_text(value, index, name)
                # Rows may differ in their keys, so a key's unit stays with its own value.
                if is_time and isinstance(value, int | float):
                    value = f"{value} {match.unit}"
                elif match.unit:
                    cells.units[name] = match.unit
                column[index] = value
    if rows:
        require_columns(matcher, list(columns), list(is_read))
    if keep_others:
        others = (map(row.as_dict().get, kept) for row in rows)
        cells.others.rows = [to_json(list(map(_kept, values)), inf_nan_mode="null") for values in others]
    cells.values |= columns
    cells.unread = [name for name in is_read if not is_read[name]]
    cells.others.names = list(map(clean_text, kept))
    return cells


def _rows(text: str, matcher: HeaderMatcher, max_rows: int, keep_others: bool) -> list[Any]:
    """Each object is pruned as soon as it is parsed, so that unread columns are never held."""
    allowance = iter(range(MAX_OBJECTS_PER_ROW * (max_rows + 1), -1, -1))

    @cache
    def layout_of(names: tuple[str, ...]) -> Layout:
        checkpoint()
        found = [names[match.position] for matches in matcher.match(names).values() for match in matches]
        needed = names if keep_others else found + [ROWS_KEY] * (ROWS_KEY in names)
        return Layout(names, needed, picker(needed))

    def prune(values: dict[str, Any]) -> Pruned:
        if not next(allowance):
            raise too_many_rows(max_rows)
        layout = layout_of(tuple(values))
        return Pruned(layout, layout.pick(values))

    try:
        body = json.loads(text, object_hook=prune)
    except RecursionError as error:
        raise TooLarge("The JSON is nested too deeply.") from error
    except ValueError as error:
        raise InvalidTable(f"The body is not valid JSON: {error}. Send CSV as Content-Type: text/csv.") from error
    rows = body.as_dict().get(ROWS_KEY) if isinstance(body, Pruned) else body
    if not isinstance(rows, list):
        raise InvalidTable(f'The JSON body must be a list of objects: {{"{ROWS_KEY}": [{{…}}]}}.')
    if len(rows) > max_rows:
        raise too_many_rows(max_rows)
    return rows


def _as_text(value: Any, index: int, name: str) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    raise InvalidTable(f"Row {index + 1}, {name}: give a text or a number, not a nested value.")


def _kept(value: Any) -> Any:
    """One cell, for which a nested value becomes its JSON text."""
    if isinstance(value, list | Pruned):
        try:
            value = json.dumps(value, default=Pruned.as_dict, ensure_ascii=False)
        except RecursionError as error:
            raise TooLarge("The JSON is nested too deeply.") from error
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
