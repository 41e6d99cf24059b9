"""The catalog as a whole: its state, import, export and the starter list."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Depends, Response

from tonearm_identify.catalog.importing import merge, remove_starter
from tonearm_identify.catalog.sheet import COLUMNS, EXPORT, check_table
from tonearm_identify.catalog.store import summary
from tonearm_identify.routes.parameters import Engine, OpenCatalog
from tonearm_shared.contract.catalog import CatalogSummary, Imported
from tonearm_shared.problems import TooLarge, documented
from tonearm_shared.tables import Table, csv_lines
from tonearm_shared.tables.cells import InvalidTable
from tonearm_shared.tables.http import table_body, table_of

EXAMPLE = {"song": "Born to Be Wild", "artist": "Steppenwolf", "film": "Easy Rider", "year": 1969}

router = APIRouter(prefix="/v1/catalog", tags=["catalog"])


class CsvResponse(Response):
    media_type = "text/csv"


@router.get("")
async def read_catalog(catalog: OpenCatalog) -> CatalogSummary:
    """The catalog's size and revision. An identification holds for as long as the revision stays the same."""
    async with catalog.reading() as connection:
        return await summary(connection)


@router.post("/import", openapi_extra=table_body(COLUMNS, [EXAMPLE]), responses=documented(InvalidTable, TooLarge))
async def import_catalog(table: Annotated[Table, Depends(table_of(COLUMNS))], engine: Engine) -> Imported:
    """Add songs, films and links in one transaction. If any row is bad nothing is added, and `rows` names them all."""
    sheet = await engine.workers.run(check_table, table)
    async with engine.catalog.writing() as connection:
        return await merge(connection, sheet)


@router.get("/export", response_class=CsvResponse)
async def export_catalog(engine: Engine) -> CsvResponse:
    """Every song, film and link, as import reads them. Fingerprints are not in it: `tonearm backup` keeps those."""
    async with engine.catalog.reading() as connection:
        rows = (await connection.execute(EXPORT)).mappings().all()
    text = await engine.workers.run("".join, csv_lines([column.name for column in COLUMNS], map(dict, rows)))
    return CsvResponse(text, headers={"Content-Disposition": 'attachment; filename="catalog.csv"'})


@router.delete("/starter", status_code=HTTPStatus.NO_CONTENT)
async def delete_starter(catalog: OpenCatalog) -> None:
    """Remove the model-labelled starter list for good. Enrolled songs and confirmed links stay."""
    async with catalog.writing() as connection:
        await remove_starter(connection)
