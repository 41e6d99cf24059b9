"""Tables as the client sends them, and large answers as it gives them back."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from pydantic_core import to_json

from tonearm_shared.contract.common import ModelRef

Table = str | os.PathLike[str] | bytes | Iterable[Mapping[str, Any]]
"""A path to CSV, .xlsx or .json, such a file's bytes, or rows."""
Row = dict[str, Any]

JSON, CSV = "application/json", "text/csv"


class AnswerRows(NamedTuple):
    model: ModelRef
    rows: Iterator[Row]


def table_request(table: Table, encoding: str | None) -> tuple[bytes, str]:
    """The body and its content type. The server knows a workbook under either type."""
    if isinstance(table, str | os.PathLike):
        content, suffix = Path(table).read_bytes(), Path(table).suffix.lower()
    elif isinstance(table, bytes):
        content, suffix = table, ""
    else:
        return to_json({"tracks": list(table)}, inf_nan_mode="null"), JSON
    # Bytes and pipes have no name to go by.
    is_json = suffix == ".json" if suffix else content.lstrip().startswith((b"{", b"["))
    charset = f"; charset={quote(encoding, errors='replace')}" if encoding else ""
    return content, (JSON if is_json else CSV) + charset
