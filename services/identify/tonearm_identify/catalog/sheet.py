"""The catalog as a table: its columns, and checking its rows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from tonearm_identify.catalog.details import details_of
from tonearm_identify.catalog.entries import Naming
from tonearm_identify.catalog.tables import DETAILS
from tonearm_shared.contract import catalog as limits
from tonearm_shared.tables import Column, Table
from tonearm_shared.tables.cells import InvalidTable, plain_value, quote

MAX_NAMED_ROWS = 10
MARKS = ("namesake", "model_labelled")  # what an export adds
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


@dataclass(slots=True)  # a frozen one is slow to make
class Row:
    number: int  # as the user counts
    song: Naming | None
    film: Film | None
    details: dict[str, str]
    namesake: int | None
    model_labelled: bool


class BadRow(Exception):
    pass


def check_table(table: Table) -> list[Row]:
    return check_rows(table.row_numbers, table.columns)


def check_rows(numbers: Sequence[int], columns: Mapping[str, Sequence[Any]]) -> list[Row]:
    """Raises `InvalidTable`, naming every bad row, unless all rows are good."""
    film_of, marks_of, overlong = cache(_film), cache(_marks), _overlong(columns)
    songs, films, marks, details = (
        zip(*(columns[name] for name in names), strict=True)
        for names in (("song", "artist"), ("film", "year", "director", "poster_url"), MARKS, DETAILS)
    )
    rows, bad = [], []
    for place, (number, (title, artist), film, mark, detail) in enumerate(
        zip(numbers, songs, films, marks, details, strict=True)
    ):
        try:
            if not title and (artist or not film[0]):
                raise BadRow("the song has no title.")
            song = Naming(title, artist or "") if title else None
            given = details_of(dict(zip(DETAILS, detail, strict=True))) if any(detail) else {}
            rows.append(Row(number, song, film_of(*film), given, *marks_of(*mark)))
            if place in overlong:
                raise BadRow(f"the {overlong[place]} is longer than {limits.MAX_NAME_CHARACTERS} characters.")
        except BadRow as fault:
            bad.append({"row": number, "detail": str(fault)})
    if bad:
        named = " ".join(f"Row {each['row']}: {each['detail']}" for each in bad[:MAX_NAMED_ROWS])
        more = f" {len(bad) - MAX_NAMED_ROWS} more rows are bad." if len(bad) > MAX_NAMED_ROWS else ""
        raise InvalidTable(f"Nothing was imported. {named}{more}", rows=bad[: limits.MAX_LISTED])
    return rows


def _film(title: str | None, year: str | None, director: str | None, poster: str | None) -> Film | None:
    year, poster = plain_value(year or ""), poster if plain_value(poster or "") else None
    if not title:
        if year or director or poster:
            raise BadRow("the film has no title.")
        return None
    number = _number(YEAR, year)
    if year and not limits.FIRST_YEAR <= (number or 0) <= limits.LAST_YEAR:
        raise BadRow(f"{quote(year)} is not a year from {limits.FIRST_YEAR} to {limits.LAST_YEAR}.")
    if poster and not re.match(limits.WEB_ADDRESS, poster):
        raise BadRow(f"the poster {quote(poster)} is not an http or https address.")
    if poster and len(poster) > limits.MAX_URL_CHARACTERS:
        raise BadRow(f"the poster is longer than {limits.MAX_URL_CHARACTERS} characters.")
    return Film(title, number, director, poster)


def _marks(namesake: str | None, label: str | None) -> tuple[int | None, bool]:
    namesake, label = plain_value(namesake or ""), plain_value(label or "") or ""
    if namesake and not ORDINAL.fullmatch(namesake):
        raise BadRow(f"the namesake {quote(namesake)} is not a whole number from 1.")
    if label.lower() not in FLAGS:
        raise BadRow(f"model_labelled is {quote(label)}, not true or false.")
    return _number(ORDINAL, namesake), FLAGS[label.lower()]


def _number(pattern: re.Pattern[str], text: str | None) -> int | None:
    return int("".join(found.groups(""))) if text and (found := pattern.fullmatch(text)) else None


def _overlong(columns: Mapping[str, Sequence[Any]]) -> dict[int, str]:
    """The first column with too long a name, by the place of each row that has one."""
    return {
        place: name
        for name in reversed(("song", "artist", "film", "director", *DETAILS))
        for place, text in enumerate(columns[name])
        if text and len(text) > limits.MAX_NAME_CHARACTERS
    }
