"""The catalog as a whole: its state, import, export and the starter list."""

import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack
from functools import partial
from http import HTTPStatus
from typing import IO

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse

from tonearm_identify.catalog.exporting import is_export, read_export, write_export
from tonearm_identify.catalog.importing import import_rows, remove_starter
from tonearm_identify.catalog.sheet import COLUMNS, Row, check_table
from tonearm_identify.catalog.store import summary
from tonearm_identify.routes.parameters import Engine, OpenCatalog
from tonearm_shared.contract.catalog import CatalogSummary, Imported
from tonearm_shared.problems import TooLarge, documented
from tonearm_shared.settings import MB
from tonearm_shared.tables import read_table
from tonearm_shared.tables.cells import InvalidTable
from tonearm_shared.tables.http import AS_BODY, declared_format, table_body
from tonearm_shared.uploads import media_type

EXAMPLE = {"song": "Born to Be Wild", "artist": "Steppenwolf", "film": "Easy Rider", "year": 1969}

router = APIRouter(prefix="/v1/catalog", tags=["catalog"])


class CsvResponse(StreamingResponse):
    media_type = "text/csv"


@router.get("")
async def read_catalog(catalog: OpenCatalog) -> CatalogSummary:
    """The catalog's size and revision. An identification holds for as long as the revision stays the same."""
    async with catalog.reading() as connection:
        return await summary(connection)


@router.post("/import", openapi_extra=table_body(COLUMNS, [EXAMPLE]), responses=documented(InvalidTable, TooLarge))
async def import_catalog(request: Request, engine: Engine) -> Imported:
    """Add songs, films and links in one transaction. If any row is bad nothing is added, and `rows` names them."""
    with tempfile.TemporaryFile() as spool:
        parts, unread = await _receive_rows(request, engine, spool)
        report = Imported(ignored_columns=unread)
        async with engine.catalog.writing() as connection:
            while rows := await engine.workers.run(next, parts, list[Row]()):
                report += await import_rows(connection, rows)
    return report


@router.get("/export", response_class=CsvResponse)
async def export_catalog(catalog: OpenCatalog) -> CsvResponse:
    """Every song, film and link, as import reads them. Fingerprints are not in it: `tonearm backup` keeps those."""
    # By way of a file, so that a slow reader holds no database connection, and a failure is still a status.
    with ExitStack() as stack:
        spool = stack.enter_context(tempfile.TemporaryFile())
        async with catalog.reading() as connection:
            await write_export(connection, spool)
        stack.pop_all()
    headers = {"Content-Disposition": 'attachment; filename="catalog.csv"', "Content-Length": str(spool.tell())}
    return CsvResponse(_drain(spool), headers=headers)


@router.delete("/starter", status_code=HTTPStatus.NO_CONTENT)
async def delete_starter(catalog: OpenCatalog) -> None:
    """Remove the model-labelled starter list for good. Enrolled songs and confirmed links stay."""
    async with catalog.writing() as connection:
        await remove_starter(connection)


async def _receive_rows(request: Request, engine: Engine, spool: IO[bytes]) -> tuple[Iterator[list[Row]], list[str]]:
    """The checked rows in parts, and the unread columns. Only the catalog's own export may pass a table's limits."""
    if media_type(request).startswith("multipart/"):
        raise InvalidTable(AS_BODY)
    settings, size, lines = request.app.state.runtime.settings, 0, 0
    async for chunk in request.stream():
        spool.seek(size)
        size, lines = size + spool.write(chunk), lines + chunk.count(b"\n")
        if size > settings.max_table_bytes and not is_export(spool):
            raise TooLarge(f"The table is larger than the limit of {settings.max_table_bytes} bytes. Send it in parts.")
    if (size > settings.max_table_bytes or lines > settings.max_rows) and is_export(spool):
        return read_export(spool), []

    spool.seek(0)
    table = await engine.workers.run(read_table, spool.read(), COLUMNS, settings.max_rows, **declared_format(request))
    return iter([await engine.workers.run(check_table, table)]), list(table.unread)


async def _drain(spool: IO[bytes]) -> AsyncIterator[bytes]:
    with spool:
        spool.seek(0)
        for block in iter(partial(spool.read, MB), b""):
            yield block
