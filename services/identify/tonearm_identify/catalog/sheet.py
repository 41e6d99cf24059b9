"""The catalog as a table: its columns, and checking its rows."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from tonearm_identify.catalog.details import details_of
from tonearm_identify.catalog.entries import Naming
from tonearm_identify.catalog.tables import DETAILS
from tonearm_shared.contract import catalog as limits
from tonearm_shared.tables import Column, Table
from tonearm_shared.tables.cells import InvalidTable, plain_value, quote

MAX_NAMED_ROWS = 10
YEAR = re.compile(r"([0-9]{4})(?:[.,]0+)?|([12])[,. ']([0-9]{3})")  # spreadsheets write 1982.0 and 1,982
ORDINAL = re.compile(r"([1-9][0-9]{0,8})(?:[.,]0+)?")
FLAGS = dict.fromkeys(("true", "yes", "1"), True) | dict.fromkeys(("false", "no", "0", ""), False)
COLUMNS = (
    Column("song", required=True, aliases=("song title", "song name", "track", "track name", "title")),
    Column("artist", aliases=("artists", "artist name", "performer", "singer", "credits")),
    Column("film", required=True, aliases=("movie", "film title", "movie title", "film name", "movie name")),
    Column("year", aliases=("film year", "movie year", "release year")),
    Column("director", aliases=("directors", "directed by")),
    Column("poster_url", aliases=("poster", "poster link"), max_length=limits.MAX_URL_CHARACTERS),
    Column("composer", aliases=("composers", "composed by", "songwriter", "songwriters")),
    Column("publisher", aliases=("publishers", "music publisher")),
    Column("album", aliases=("album name", "album title")),
    Column("isrc", aliases=("isrc code",)),
    Column("namesake", description="Numbers the songs that share a title and artist, from 1."),
    Column("model_labelled", description="`true` if the row only repeats the starter list, and confirms nothing."),
)


class Film(NamedTuple):
    title: str
    year: int | None
    director: str | None
    poster_url: str | None


@dataclass(frozen=True, slots=True)
class Row:
    number: int  # as the user counts
    song: Naming | None
    film: Film | None
    details: dict[str, str]
    namesake: int | None
    model_labelled: bool


def check_table(table: Table) -> list[Row]:
    return check_rows(zip(table.row_numbers, table.rows(), strict=True))


def check_rows(numbered: Iterable[tuple[int, dict[str, Any]]]) -> list[Row]:
    """Raises `InvalidTable`, naming every bad row, unless all rows are good."""
    rows, bad = [], []
    for number, cells in numbered:
        cells |= {name: plain_value(cells[name] or "") or "" for name in ("year", "namesake", "model_labelled")}
        cells["poster_url"] = cells["poster_url"] if plain_value(cells["poster_url"] or "") else None
        if fault := _fault(cells):
            bad.append({"row": number, "detail": fault})
            continue
        song = Naming(cells["song"], cells["artist"] or "") if cells["song"] else None
        film = Film(cells["film"], _number(YEAR, cells["year"]), cells["director"] or None, cells["poster_url"])
        namesake, label = _number(ORDINAL, cells["namesake"]), FLAGS[cells["model_labelled"].lower()]
        rows.append(Row(number, song, film if film.title else None, details_of(cells), namesake, label))
    if bad:
        named = " ".join(f"Row {each['row']}: {each['detail']}" for each in bad[:MAX_NAMED_ROWS])
        more = f" {len(bad) - MAX_NAMED_ROWS} more rows are bad." if len(bad) > MAX_NAMED_ROWS else ""
        raise InvalidTable(f"Nothing was imported. {named}{more}", rows=bad[: limits.MAX_LISTED])
    return rows


def _number(pattern: re.Pattern[str], text: str) -> int | None:
    return int("".join(found.groups(""))) if (found := pattern.fullmatch(text)) else None


def _fault(row: dict[str, Any]) -> str | None:
    if not row["song"] and (row["artist"] or not row["film"]):
        return "the song has no title."
    if not row["film"] and (row["year"] or row["director"] or row["poster_url"]):
        return "the film has no title."
    if row["year"] and not limits.FIRST_YEAR <= (_number(YEAR, row["year"]) or 0) <= limits.LAST_YEAR:
        return f"{quote(row['year'])} is not a year from {limits.FIRST_YEAR} to {limits.LAST_YEAR}."
    if row["poster_url"] and not re.match(limits.WEB_ADDRESS, row["poster_url"]):
        return f"the poster {quote(row['poster_url'])} is not an http or https address."
    if len(row["poster_url"] or "") > limits.MAX_URL_CHARACTERS:
        return f"the poster is longer than {limits.MAX_URL_CHARACTERS} characters."
    if row["namesake"] and not ORDINAL.fullmatch(row["namesake"]):
        return f"the namesake {quote(row['namesake'])} is not a whole number from 1."
    if row["model_labelled"].lower() not in FLAGS:
        return f"model_labelled is {quote(row['model_labelled'])}, not true or false."
    for name in ("song", "artist", "film", "director", *DETAILS):
        if len(row[name] or "") > limits.MAX_NAME_CHARACTERS:
            return f"the {name} is longer than {limits.MAX_NAME_CHARACTERS} characters."
    return None
