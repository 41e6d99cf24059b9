"""Tables in requests and replies, and in the OpenAPI document."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Annotated, Any

from fastapi import Query, Request, Response
from pydantic_core import to_json

from tonearm_shared.problems import InvalidInput, Problem, TooLarge, documented
from tonearm_shared.runtime import Runtime
from tonearm_shared.tables.cells import InvalidTable, Limits
from tonearm_shared.tables.columns import Column
from tonearm_shared.tables.dates import DateOrder
from tonearm_shared.tables.reading import Table, read_table
from tonearm_shared.tables.writing import csv_lines
from tonearm_shared.uploads import media_type

CSV = "text/csv"
JSON = "application/json"
AS_BODY = "Send a table itself as the body: `curl -H 'Content-Type: text/csv' --data-binary @FILE`."
JSON_TYPES = {
    "text": ["string", "number"],
    "id": ["string", "number"],
    "number": ["number", "string"],
    "integer": ["integer", "string"],
    "date": ["string", "number"],
}

DateOrderQuery = Annotated[DateOrder | None, Query(description="How to read a date such as 01/02/2024.")]


async def receive_table(
    request: Request, columns: Sequence[Column], *, key: str = "tracks", date_order: DateOrder | None = None
) -> Table:
    """The request's table, parsed on a worker thread. Browsers give CSV files many types, so all but JSON is CSV."""
    runtime: Runtime = request.app.state.runtime
    kind = media_type(request)
    if kind.startswith("multipart/"):
        raise InvalidTable(AS_BODY)
    data = await _body(request, runtime.settings.max_table_bytes)
    # `curl -d` labels any body as a form.
    is_json = kind.endswith("json") or (kind != CSV and data[:100].lstrip().startswith((b"{", b"[")))
    limits = Limits.of(runtime.settings)
    return await runtime.workers.run(read_table, data, columns, limits, is_json=is_json, key=key, date_order=date_order)


async def _body(request: Request, max_bytes: int) -> bytes:
    too_large = TooLarge(f"The table is larger than {max_bytes} bytes. Send it in parts.")
    if int(request.headers.get("content-length", 0)) > max_bytes:
        raise too_large
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > max_bytes:
            raise too_large
    return bytes(data)


def table_of(columns: Sequence[Column], key: str = "tracks") -> Callable[..., Awaitable[Table]]:
    """A dependency: `Annotated[Table, Depends(table_of(COLUMNS))]`."""

    async def dependency(request: Request) -> Table:
        return await receive_table(request, columns, key=key)

    async def dated_dependency(request: Request, date_order: DateOrderQuery = None) -> Table:
        return await receive_table(request, columns, key=key, date_order=date_order)

    return dated_dependency if any(column.kind == "date" for column in columns) else dependency


def wants_csv(request: Request) -> bool:
    """Whether `Accept` prefers CSV to JSON."""
    quality = {}
    for choice in request.headers.get("accept", "").lower().replace(" ", "").split(","):
        kind, _, weight = choice.partition(";q=")
        # A weight is 0 or 1 with up to three decimals, so padded weights compare rightly as text.
        quality[kind.partition(";")[0]] = (weight or "1").replace(".", "").ljust(4, "0")
    return quality.get(CSV, "0000") > quality.get(JSON, "0000")


def table_reply(
    request: Request, names: Sequence[str], rows: Sequence[Mapping[str, Any]], key: str = "tracks", **members: Any
) -> Response:
    """CSV of the columns `names`, or JSON of the whole rows with `members` beside them. Call it on a worker thread."""
    headers = {"Vary": "Accept"}
    if wants_csv(request):
        return Response("".join(csv_lines(names, rows)), media_type=CSV, headers=headers)
    return Response(to_json({key: rows, **members}, inf_nan_mode="null"), media_type=JSON, headers=headers)


def table_body(columns: Sequence[Column], examples: Sequence[Mapping[str, Any]], key: str = "tracks") -> dict[str, Any]:
    """A route's `openapi_extra`, with the example rows in both formats."""
    row = {
        "type": "object",
        "required": [column.name for column in columns if column.required or column.filled],
        "properties": {column.name: _schema(column) for column in columns},
    }
    schema = {"type": "object", "required": [key], "properties": {key: {"type": "array", "items": row}}}
    names = [column.name for column in columns if any(column.name in example for example in examples)]
    content = {
        JSON: {"schema": schema, "example": {key: list(examples)}},
        CSV: {"schema": {"type": "string"}, "example": "".join(csv_lines(names, examples))},
    }
    return {"requestBody": {"required": True, "content": content}}


def table_responses(*problems: type[Problem]) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`: CSV beside the JSON of its `response_model`, a table's problems, and any others."""
    common: list[type[Problem]] = [InvalidTable, InvalidInput, TooLarge]
    return {200: {"content": {CSV: {"schema": {"type": "string"}}}}, **documented(*dict.fromkeys([*common, *problems]))}


def _schema(column: Column) -> dict[str, Any]:
    aliases = f"Also read from: {', '.join(column.aliases)}." if column.aliases else ""
    bounds = {"minimum": column.minimum, "maximum": column.maximum}
    return {
        "type": JSON_TYPES[column.kind] + ([] if column.filled else ["null"]),
        "description": f"{column.description} {aliases}".strip(),
        **{name: bound for name, bound in bounds.items() if bound is not None},
    }
