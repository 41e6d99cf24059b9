"""Rows as CSV, NDJSON, Parquet or JSON."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from tonearm.commands.output.destination import destination, is_screen, write_text
from tonearm.commands.output.terminal import show_table
from tonearm.errors import CommandError
from tonearm_shared.tables import csv_lines

KINDS = {".csv": "csv", ".ndjson": "ndjson", ".jsonl": "ndjson", ".parquet": "parquet", ".json": "json"}
ROW_GROUP_ROWS = 10_000

Columns = Mapping[str, type]
Rows = Iterable[Mapping[str, Any]]


def kind_of(output: Path | None, as_json: bool, kinds: Mapping[str, str] = KINDS) -> str:
    """The format that a file's name asks for. Standard output gets CSV."""
    kind = kinds.get(output.suffix.lower()) if output else "json" if as_json else "csv"
    if kind is None:
        raise CommandError(f"The name of --output chooses the format. End it in one of {', '.join(kinds)}.")
    if as_json and kind != "json":
        raise CommandError("--json does not fit that --output. Leave it out, or end the name in .json.")
    if kind == "parquet":
        import pyarrow  # noqa: F401 (if it is missing, say so before the work)
    return kind


def write_rows(output: Path | None, kind: str, columns: Columns, rows: Rows) -> None:
    if kind == "parquet":
        _write_parquet(output, columns, iter(rows))
    elif kind == "csv":
        write_text(output, csv_lines(list(columns), rows))
    else:
        write_text(output, (_json({name: row.get(name) for name in columns}) + "\n" for row in rows))


def show_or_write_rows(output: Path | None, kind: str, columns: Columns, rows: Rows, shown: Sequence[str]) -> None:
    """A terminal gets the columns in `shown`, aligned."""
    if is_screen(output):
        show_table(shown, ([row.get(name) for name in shown] for row in rows))
    else:
        write_rows(output, kind, columns, rows)


def write_json(output: Path | None, value: Any) -> None:
    write_text(output, [_json(value, indent=2), "\n"])


def write_json_list(output: Path | None, items: Iterable[Any]) -> None:
    """One item to a line, so that the list never has to fit in memory."""

    def pieces() -> Iterator[str]:
        yield "["
        for index, item in enumerate(items):
            yield f"{',' if index else ''}\n{_json(item)}"
        yield "\n]\n"

    write_text(output, pieces())


def _json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)


def _write_parquet(output: Path | None, columns: Columns, rows: Iterator[Mapping[str, Any]]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {str: pa.string(), float: pa.float64(), int: pa.int64(), bool: pa.bool_()}
    schema = pa.schema({name: types[kind] for name, kind in columns.items()})
    with destination(output) as file, pq.ParquetWriter(file, schema) as writer:
        while group := list(islice(rows, ROW_GROUP_ROWS)):
            cells = {name: [_cast(row.get(name), kind) for row in group] for name, kind in columns.items()}
            writer.write_table(pa.table(cells, schema))


def _cast(value: Any, kind: type) -> Any:
    """An id may be a number in one row and text in the next."""
    return None if value is None else kind(value)
