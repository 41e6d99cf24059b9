"""A table's answer as a reply, sent block by block."""

from collections.abc import AsyncIterator, Callable, Iterable
from typing import Any

from fastapi import Request
from fastapi.responses import StreamingResponse
from pydantic_core import to_json

from tonearm_shared.contract.common import ModelRef
from tonearm_shared.runtime import Runtime
from tonearm_shared.tables.answers import Blocks, Row, answer_blocks
from tonearm_shared.tables.cells import OtherColumns
from tonearm_shared.tables.writing import csv_line, csv_lines, flatten

JSON, CSV, NDJSON = "application/json", "text/csv", "application/x-ndjson"


async def table_reply(
    request: Request,
    fields: Iterable[str],
    blocks: Blocks,
    model: ModelRef,
    others: OtherColumns | None = None,
    as_cells: Callable[[Row], Row] = dict,
) -> StreamingResponse:
    """JSON of the rows and the model, or what `Accept` prefers: NDJSON, or CSV of each row `as_cells`.

    `blocks` is advanced on a worker thread.
    """
    runtime: Runtime = request.app.state.runtime
    kind = _preferred(request)
    names, blocks = answer_blocks(fields, blocks, others)
    if kind == CSV:
        lines = (
            "".join(csv_lines(names, map(flatten, map(as_cells, block)), header=False)).encode() for block in blocks
        )
        head, body, tail = csv_line(names).encode(), lines, b""
    elif kind == NDJSON:
        head, body, tail = b"", (b"".join(_json(row) + b"\n" for row in block) for block in blocks), b""
    else:
        body = (b"," * bool(number) + _json(block)[1:-1] for number, block in enumerate(blocks))
        head, bracket, tail = _json({"tracks": [], "model": model}).partition(b"]")
        tail = bracket + tail

    def answer_block() -> bytes:
        return next(body, b"")

    async def chunks(chunk: bytes) -> AsyncIterator[bytes]:
        yield head + chunk
        while chunk := await runtime.workers.run(answer_block):
            yield chunk
        yield tail

    # The first block comes before the status, so that a failure in it is still sent as a problem.
    first = await runtime.workers.run(answer_block)
    return StreamingResponse(
        chunks(first), media_type=kind, headers={"Vary": "Accept", "X-Model": model.model_dump_json()}
    )


def _json(value: Any) -> bytes:
    return to_json(value, inf_nan_mode="null")


def _preferred(request: Request) -> str:
    quality = {}
    for choice in request.headers.get("accept", "").lower().replace(" ", "").split(","):
        kind, _, weight = choice.partition(";q=")
        # A weight is 0 or 1 with up to three decimals, so padded weights compare rightly as text.
        quality[kind.partition(";")[0]] = (weight or "1").replace(".", "").ljust(4, "0")
    return max((JSON, CSV, NDJSON), key=lambda kind: quality.get(kind, "0000"))
