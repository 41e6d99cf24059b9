"""Tables in requests, and in the OpenAPI document."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Annotated, Any

from fastapi import Query, Request
from python_multipart.multipart import parse_options_header

from tonearm_shared.problems import InvalidInput, Problem, TooLarge, documented
from tonearm_shared.runtime import Runtime
from tonearm_shared.tables.cells import InvalidTable
from tonearm_shared.tables.columns import Column
from tonearm_shared.tables.dates import DateOrder
from tonearm_shared.tables.json_cells import ROWS_KEY
from tonearm_shared.tables.reading import Table, read_table
from tonearm_shared.tables.replies import CSV, JSON, NDJSON
from tonearm_shared.tables.workbook import XLSX
from tonearm_shared.tables.writing import csv_lines
from tonearm_shared.uploads import media_type

AS_BODY = "Send a table itself as the body: `curl -H 'Content-Type: text/csv' --data-binary @FILE`."
JSON_TYPES = {
    "text": ["string", "number"],
    "id": ["string", "number"],
    "number": ["number", "string"],
    "integer": ["integer", "string"],
    "date": ["string", "number"],
}

DateOrderQuery = Annotated[DateOrder | None, Query(description="How to read a date such as 01/02/2024.")]
KeepColumnsQuery = Annotated[bool, Query(description="Give the table's other columns back beside the answer.")]


async def receive_table(
    request: Request, columns: Sequence[Column], *, date_order: DateOrder | None = None, keep_others: bool = False
) -> Table:
    """The request's table, parsed on a worker thread."""
    runtime: Runtime = request.app.state.runtime
    if media_type(request).startswith("multipart/"):
        raise InvalidTable(AS_BODY)
    data = b"".join([chunk async for chunk in request.stream()])  # `request.body()` would hold it until the reply ends
    return await runtime.workers.run(
        read_table,
        data,
        columns,
        runtime.settings.max_rows,
        **declared_format(request),
        date_order=date_order,
        keep_others=keep_others,
    )


def declared_format(request: Request) -> dict[str, Any]:
    """What `Content-Type` tells `read_table`. Browsers give CSV files many types, so all but JSON is CSV."""
    options = parse_options_header(request.headers.get("content-type"))[1]
    return {"is_json": media_type(request).endswith("json"), "charset": options.get(b"charset", b"").decode("latin-1")}


def table_of(columns: Sequence[Column]) -> Callable[..., Awaitable[Table]]:
    """A dependency: `Annotated[Table, Depends(table_of(COLUMNS))]`."""

    async def dependency(request: Request) -> Table:
        return await receive_table(request, columns)

    return dependency


def table_body(columns: Sequence[Column], examples: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """A route's `openapi_extra`, with the example rows in both formats."""
    row = {
        "type": "object",
        "required": [column.name for column in columns if column.required],
        "properties": {column.name: _schema(column) for column in columns if not column.only_with},
    }
    schema = {"type": "object", "required": [ROWS_KEY], "properties": {ROWS_KEY: {"type": "array", "items": row}}}
    names = [column.name for column in columns if any(column.name in example for example in examples)]
    content = {
        JSON: {"schema": schema, "example": {ROWS_KEY: list(examples)}},
        CSV: {"schema": {"type": "string"}, "example": "".join(csv_lines(names, examples))},
        XLSX: {"schema": {"type": "string", "format": "binary"}},
    }
    return {"requestBody": {"required": True, "content": content}}


def table_responses(*problems: type[Problem]) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`: the formats beside the JSON of its `response_model`, and its problems."""
    common: list[type[Problem]] = [InvalidTable, InvalidInput, TooLarge]
    content = {kind: {"schema": {"type": "string"}} for kind in (CSV, NDJSON)}
    return {200: {"content": content}, **documented(*dict.fromkeys([*common, *problems]))}


def _schema(column: Column) -> dict[str, Any]:
    aliases = f"Also read from: {', '.join(column.aliases)}." if column.aliases else ""
    bounds = {"minimum": column.minimum, "maximum": column.maximum}
    return {
        "type": [*JSON_TYPES[column.kind], "null"],
        "description": f"{column.description} {aliases}".strip(),
        **{name: bound for name, bound in bounds.items() if bound is not None},
    }
