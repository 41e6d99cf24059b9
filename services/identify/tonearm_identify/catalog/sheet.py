"""The catalog as a table of `song,artist,film,year,director,poster_url`: checking it and writing it."""

import re
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from tonearm_identify.catalog.movies import movie_row
from tonearm_identify.catalog.songs import song_row
from tonearm_identify.catalog.tables import links, movies, songs
from tonearm_shared.contract.catalog import (
    FIRST_YEAR,
    LAST_YEAR,
    MAX_NAME_CHARACTERS,
    MAX_URL_CHARACTERS,
    WEB_ADDRESS,
)
from tonearm_shared.tables import Column, Table
from tonearm_shared.tables.cells import InvalidTable, plain_value, quote

MAX_NAMED_ROWS, MAX_LISTED_ROWS = 10, 1000
YEAR = re.compile(r"([0-9]{4})(?:[.,]0+)?|([12])[,. ']([0-9]{3})")  # spreadsheets write 1982.0 and 1,982
COLUMNS = (
    Column("song", required=True, aliases=("song title", "song name", "track", "track name", "title")),
    Column("artist", aliases=("artists", "artist name", "performer", "singer", "credits")),
    Column("film", required=True, aliases=("movie", "film title", "movie title", "film name", "movie name")),
    Column("year", aliases=("film year", "movie year", "release year")),
    Column("director", aliases=("directors", "directed by")),
    Column("poster_url", aliases=("poster", "poster link"), max_length=MAX_URL_CHARACTERS),
)
EXPORT = (
    sa.select(
        songs.c.title.label("song"),
        songs.c.credits.label("artist"),
        movies.c.title.label("film"),
        *movies.c["year", "director", "poster_url"],
    )
    .select_from(songs.outerjoin(links).outerjoin(movies, full=True))
    .order_by(songs.c.title_key, songs.c.credits_key, movies.c.title_key, movies.c.year)
)

SongKey = tuple[str, str]
MovieKey = tuple[str, int | None]


@dataclass
class Sheet:
    """A checked table, with each song, film and link once. The first spelling of a name stands."""

    rows: int
    ignored_columns: list[str]
    songs: dict[SongKey, dict[str, Any]] = field(default_factory=dict)
    movies: dict[MovieKey, dict[str, Any]] = field(default_factory=dict)
    links: set[tuple[SongKey, MovieKey]] = field(default_factory=set)

    def add(self, row: dict[str, Any]) -> None:
        if row["song"]:
            song = song_row(row["song"], row["artist"] or "")
            self.songs.setdefault(song_key := (song["title_key"], song["credits_key"]), song)
        if row["film"]:
            movie = movie_row(row["film"], _year(row["year"]), row["director"], row["poster_url"])
            first = self.movies.setdefault(movie_key := (movie["title_key"], movie["year"]), movie)
            if movie["director"] and not first["director"]:
                first.update(director=movie["director"], words=movie["words"])
            first["poster_url"] = first["poster_url"] or movie["poster_url"]
        if row["song"] and row["film"]:
            self.links.add((song_key, movie_key))


def check_table(table: Table) -> Sheet:
    """Raises `InvalidTable`, naming every bad row, unless all rows are good."""
    sheet = Sheet(len(table), list(table.unread))
    bad = []
    for number, row in zip(table.row_numbers, table.rows(), strict=True):
        row |= {name: row[name] if plain_value(row[name] or "") else None for name in ("year", "poster_url")}
        if fault := _fault(row):
            bad.append({"row": number, "detail": fault})
        else:
            sheet.add(row)
    if bad:
        named = " ".join(f"Row {each['row']}: {each['detail']}" for each in bad[:MAX_NAMED_ROWS])
        more = f" {len(bad) - MAX_NAMED_ROWS} more rows are bad." if len(bad) > MAX_NAMED_ROWS else ""
        raise InvalidTable(f"Nothing was imported. {named}{more}", rows=bad[:MAX_LISTED_ROWS])
    return sheet


def _year(text: str | None) -> int | None:
    found = YEAR.fullmatch(plain_value(text or "") or "")
    return int("".join(found.groups(""))) if found else None


def _fault(row: dict[str, Any]) -> str | None:
    if not row["song"] and (row["artist"] or not row["film"]):
        return "the song has no title."
    if not row["film"] and (row["year"] or row["director"] or row["poster_url"]):
        return "the film has no title."
    if row["year"] and not FIRST_YEAR <= (_year(row["year"]) or 0) <= LAST_YEAR:
        return f"{quote(row['year'])} is not a year from {FIRST_YEAR} to {LAST_YEAR}."
    if row["poster_url"] and not re.match(WEB_ADDRESS, row["poster_url"]):
        return f"the poster {quote(row['poster_url'])} is not an http or https address."
    for name in ("song", "artist", "film", "director"):
        if len(row[name] or "") > MAX_NAME_CHARACTERS:
            return f"the {name} is longer than {MAX_NAME_CHARACTERS} characters."
    return None
