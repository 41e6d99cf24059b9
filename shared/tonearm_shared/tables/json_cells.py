"""Find the table in a JSON body: `{"tracks": [{...}]}`, or just the list."""

import json
from dataclasses import dataclass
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
    require_columns,
    too_many_rows,
)
from tonearm_shared.tables.columns import SECONDS_PER_UNIT
from tonearm_shared.tables.header import HeaderMatcher, Match
from tonearm_shared.workers import checkpoint

ROWS_KEY = "tracks"
# Exports from Spotify's API nest an album, its images and the artists in each track.
MAX_OBJECTS_PER_ROW = 20


@dataclass(frozen=True, slots=True)
class Pruned:
    """A JSON object's keys, with the values of only those that are needed."""

    names: tuple[str, ...]
    values: dict[str, Any]


def json_cells(text: str, matcher: HeaderMatcher, max_rows: int, keep_others: bool) -> Cells:
    """The wanted columns of the list of objects under `ROWS_KEY`."""
    rows = _rows(text, matcher, max_rows, keep_others)
    cells = Cells(row_numbers=list(range(1, len(rows) + 1)))
    layouts: dict[tuple[str, ...], dict[str, Match]] = {}
    columns: dict[str, list[Cell]] = {}
    is_read: dict[str, bool] = {}
    kept: dict[str, None] = {}
    for index, row in enumerate(rows):
        if not isinstance(row, Pruned):
            raise InvalidTable(f'Row {index + 1} is not an object such as {{"title": "…"}}.')
        if (found := layouts.get(row.names)) is None:
            found = layouts[row.names] = locate(matcher, row.names)
            taken = {match.position for match in found.values()}
            is_read |= {name: is_read.get(name) or at in taken for at, name in enumerate(row.names)}
            kept |= {row.names[at]: None for at in other_positions(matcher, found, row.names) if keep_others}
            columns |= {name: [None] * len(rows) for name in found if name not in columns}
            if len(is_read) > MAX_COLUMNS:
                raise TooLarge(f"The table has more than {MAX_COLUMNS} columns.")
        for name, match in found.items():
            value = row.values[row.names[match.position]]
            if type(value) not in (str, int, float):
                value = _scalar(value, index, name)
            # Rows may differ in their keys, so a key's unit stays with its own value.
            if match.unit in SECONDS_PER_UNIT and isinstance(value, int | float):
                value = f"{value} {match.unit}"
            elif match.unit:
                cells.units[name] = match.unit
            columns[name][index] = value
        if keep_others:
            cells.others.rows.append(to_json([_kept(row.values.get(name)) for name in kept], inf_nan_mode="null"))
    if rows:
        require_columns(matcher, list(columns), list(is_read))
    cells.values |= columns
    cells.unread = [name for name in is_read if not is_read[name]]
    cells.others.names = list(map(clean_text, kept))
    return cells


def _rows(text: str, matcher: HeaderMatcher, max_rows: int, keep_others: bool) -> list[Any]:
    """Each object is pruned as soon as it is parsed, so that unread columns are never held."""
    needed: dict[tuple[str, ...], tuple[tuple[str, ...], list[str]]] = {}
    allowance = iter(range(MAX_OBJECTS_PER_ROW * (max_rows + 1), -1, -1))

    def prune(values: dict[str, Any]) -> Pruned:
        if not next(allowance):
            raise too_many_rows(max_rows)
        if (names := tuple(values)) not in needed:
            checkpoint()
            found = [names[match.position] for matches in matcher.match(names).values() for match in matches]
            needed[names] = names, found + [ROWS_KEY] * (ROWS_KEY in names)
        names, wanted = needed[names]
        return Pruned(names, values if keep_others else {name: values[name] for name in wanted})

    try:
        body = json.loads(text, object_hook=prune)
    except RecursionError as error:
        raise TooLarge("The JSON is nested too deeply.") from error
    except ValueError as error:
        raise InvalidTable(f"The body is not valid JSON: {error}. Send CSV as Content-Type: text/csv.") from error
    rows = body.values.get(ROWS_KEY) if isinstance(body, Pruned) else body
    if not isinstance(rows, list):
        raise InvalidTable(f'The JSON body must be a list of objects: {{"{ROWS_KEY}": [{{…}}]}}.')
    if len(rows) > max_rows:
        raise too_many_rows(max_rows)
    return rows


def _scalar(value: Any, index: int, name: str) -> str | None:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    if value is not None:
        raise InvalidTable(f"Row {index + 1}, {name}: give a text or a number, not a nested value.")
    return None


def _kept(value: Any) -> Any:
    """One cell, for which a nested value becomes its JSON text."""
    if isinstance(value, list | Pruned):
        try:
            value = json.dumps(value, default=lambda pruned: pruned.values, ensure_ascii=False)
        except RecursionError as error:
            raise TooLarge("The JSON is nested too deeply.") from error
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
