"""The catalog as CSV, written and read back a part at a time, so that its size does not matter."""

import codecs
import csv
import io
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_identify.catalog.sheet import COLUMNS, Row, check_rows
from tonearm_identify.catalog.tables import DETAILS, links, movies, songs
from tonearm_shared.tables import csv_line
from tonearm_shared.tables.cells import InvalidTable, clean_text
from tonearm_shared.tables.writing import csv_rows, unguard

NAMES = [column.name for column in COLUMNS]
HEADER = csv_line(NAMES).encode()
WRITTEN_ROWS, READ_ROWS = 1000, 20_000


def _statement() -> sa.Select[Any]:
    names = songs.c["title", "credits"]
    number = sa.func.row_number().over(partition_by=names, order_by=songs.c.id)
    namesake = sa.case((sa.func.count().over(partition_by=names) > 1, number)).label("namesake")
    song = sa.select(*songs.c["id", "title_key", "credits_key", *DETAILS], *names, namesake).subquery()
    film = movies.c["title", "year", "director", "poster_url"]
    return (
        sa.select(*song.c["title", "credits"], *film, *song.c[*DETAILS, "namesake"], links.c.model_labelled)
        .select_from(song.outerjoin(links, links.c.song_id == song.c.id).outerjoin(movies, full=True))
        .order_by(*song.c["title_key", "credits_key", "title", "credits", "id"], movies.c.title_key, *film)
    )


async def write_export(connection: AsyncConnection, file: IO[bytes]) -> None:
    """With a byte-order mark, without which Excel does not read UTF-8."""
    file.write(codecs.BOM_UTF8 + HEADER)
    async with connection.stream(_statement().execution_options(yield_per=WRITTEN_ROWS)) as rows:
        async for part in rows.partitions():
            file.write("".join(csv_rows(part)).encode())


def is_export(file: IO[bytes]) -> bool:
    file.seek(0)
    return file.readline(2 * len(HEADER)).removeprefix(codecs.BOM_UTF8).rstrip() == HEADER.rstrip()


def read_export(file: IO[bytes]) -> Iterator[list[Row]]:
    """Checked rows, in parts."""
    records = _records(file)
    while part := list(islice(records, READ_ROWS)):
        numbers, *columns = zip(*part, strict=True)
        yield check_rows(numbers, dict(zip(NAMES, columns, strict=True)))


def _records(file: IO[bytes]) -> Iterator[tuple[Any, ...]]:
    """Each row's number, then its cell under each of `NAMES`."""
    file.seek(0)
    number = 0
    try:
        for number, cells in enumerate(csv.reader(io.TextIOWrapper(file, "utf-8-sig", newline=""), strict=True), 1):
            if any(cells[len(NAMES) :]):
                raise InvalidTable(f"Nothing was imported. Row {number} has more cells than the header.")
            if number > 1 and any(cells):
                texts = [(cell and clean_text(unguard(cell))) or None for cell in cells[: len(NAMES)]]
                yield number, *texts, *[None] * (len(NAMES) - len(texts))
    except csv.Error as error:
        raise InvalidTable(f"Nothing was imported. Row {number + 1} is not valid CSV ({error}).") from error
    except UnicodeDecodeError as error:
        raise InvalidTable(f"Nothing was imported. Soon after row {number}, the export is not UTF-8.") from error
