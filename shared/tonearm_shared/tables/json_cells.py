"""Find the table in a JSON body: `{"tracks": [{...}]}`, or just the list."""

import json
from typing import Any

import numpy as np

from tonearm_shared.problems import TooLarge
from tonearm_shared.tables.cells import (
    MAX_COLUMNS,
    Cell,
    Cells,
    InvalidTable,
    Limits,
    locate,
    require_columns,
    too_many_rows,
)
from tonearm_shared.tables.columns import SECONDS_PER_UNIT, HeaderMatcher, Match

# Exports from Spotify's API nest an album, its images and the artists in each track.
MAX_CONTAINERS_PER_ROW = 20
NOT_BRACKETS = bytes(set(range(256)) - set(b'[]{}"'))


def json_cells(text: str, matcher: HeaderMatcher, limits: Limits, key: str) -> Cells:
    """The wanted columns of the list of objects under `key`."""
    _check_nesting(text.encode(), limits)
    rows = _rows(text, key)
    if len(rows) > limits.max_rows:
        raise too_many_rows(limits)

    cells = Cells(row_numbers=list(range(1, len(rows) + 1)))
    layouts: dict[tuple[str, ...], dict[str, Match]] = {}
    keys: dict[str, bool] = {}
    for index, row in enumerate(rows):
        if not isinstance(row, dict):
            raise InvalidTable(f'Row {index + 1} is not an object such as {{"title": "…"}}.')
        names = tuple(row)
        if names not in layouts:
            layouts[names] = locate(matcher, names)
            taken = {match.position for match in layouts[names].values()}
            keys |= {name: keys.get(name) or at in taken for at, name in enumerate(names)}
            if len(keys) > MAX_COLUMNS:
                raise TooLarge(f"The table has more than {MAX_COLUMNS} columns.")
        for name, match in layouts[names].items():
            if name not in cells.values:
                cells.values[name] = [None] * len(rows)
            value = _scalar(row[names[match.position]], index, name)
            # Rows may differ in their keys, so a key's unit stays with its own value.
            if match.unit in SECONDS_PER_UNIT and isinstance(value, int | float):
                value = f"{value} {match.unit}"
            elif match.unit:
                cells.units[name] = match.unit
            cells.values[name][index] = value
    if rows:
        require_columns(matcher, list(cells.values), list(keys))
    cells.unread = [name for name, is_read in keys.items() if not is_read]
    return cells


def _check_nesting(data: bytes, limits: Limits) -> None:
    """Count the brackets outside strings, before the parser spends stack and memory on them."""
    marks = data.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, NOT_BRACKETS)
    codes = np.frombuffer(marks, np.uint8)
    quotes = codes == ord('"')
    brackets = codes[~(np.logical_xor.accumulate(quotes) | quotes)]
    opening = (brackets == ord("[")) | (brackets == ord("{"))
    allowed = MAX_CONTAINERS_PER_ROW * (limits.max_rows + 1)
    steps = np.where(opening[: 2 * allowed], 1, -1)
    if steps.cumsum().max(initial=0) > limits.max_json_depth:
        raise TooLarge(f"The JSON is nested more than {limits.max_json_depth} levels deep.")
    if np.count_nonzero(opening) > allowed:
        raise too_many_rows(limits)


def _rows(text: str, key: str) -> list[Any]:
    try:
        body = json.loads(text)
    except ValueError as error:
        raise InvalidTable(
            f"The body is not valid JSON: {error}. Send a CSV table as Content-Type: text/csv."
        ) from error
    rows = body.get(key) if isinstance(body, dict) else body
    if not isinstance(rows, list):
        raise InvalidTable(f'The JSON body must be a list of objects: {{"{key}": [{{…}}]}}.')
    return rows


def _scalar(value: Any, index: int, name: str) -> Cell:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    if isinstance(value, list | dict):
        raise InvalidTable(f"Row {index + 1}, {name}: give a text or a number, not a nested value.")
    scalar: Cell = value
    return scalar
