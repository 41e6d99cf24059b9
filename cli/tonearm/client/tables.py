"""Tables as the client sends them."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pydantic_core import to_json

from tonearm_shared.tables.reading import is_json_file

Table = str | os.PathLike[str] | bytes | Iterable[Mapping[str, Any]]
"""A path to CSV, .xlsx or .json, such a file's bytes, or rows."""

JSON, CSV = "application/json", "text/csv"


def table_request(table: Table, encoding: str | None) -> tuple[bytes, str]:
    """The body and its content type. The server knows a workbook under either type."""
    if isinstance(table, str | os.PathLike):
        content, suffix = Path(table).read_bytes(), Path(table).suffix
    elif isinstance(table, bytes):
        content, suffix = table, ""
    else:
        return to_json({"tracks": list(table)}, inf_nan_mode="null"), JSON
    charset = f"; charset={quote(encoding, errors='replace')}" if encoding else ""
    return content, (JSON if is_json_file(content, suffix) else CSV) + charset
