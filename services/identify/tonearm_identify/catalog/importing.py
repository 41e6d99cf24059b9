"""Adding checked rows to the catalog, and the starter list that a new catalog begins with."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_identify.catalog.bulk import add_rows, is_among, update_rows
from tonearm_identify.catalog.entries import load_titled, save
from tonearm_identify.catalog.film_plan import FilmEntry, plan_films
from tonearm_identify.catalog.movies import movie_row
from tonearm_identify.catalog.sheet import COLUMNS, Film, Row, check_table
from tonearm_identify.catalog.song_plan import SongPlan
from tonearm_identify.catalog.store import mark_changed
from tonearm_identify.catalog.tables import HAS_AUDIO, MOVIE_FIELDS, links, movies, songs, state
from tonearm_shared import names
from tonearm_shared.contract.catalog import MAX_LISTED, Imported, RowNote
from tonearm_shared.tables import read_table

STARTER = Path(__file__).with_name("starter.csv")
STARTER_MAX_ROWS = 10_000


async def import_rows(connection: AsyncConnection, rows: Sequence[Row]) -> Imported:
    """Add what is new and fill in blanks. Nothing is overwritten, so a second run changes nothing."""
    notes: list[RowNote] = []
    films = await _load_films(connection, rows)
    plan = await asyncio.to_thread(plan_films, rows, films, notes)
    film_counts = await _save_films(connection, films)
    entries = await load_titled(connection, (row.song.title for row in rows if row.song))
    await asyncio.to_thread(lambda: SongPlan(entries, notes).place(rows, plan))
    kinds: dict[str, int] = dict(Counter(note.kind for note in notes))
    notes.sort(key=lambda note: note.row)
    report = Imported.model_validate({"rows": len(rows), "notes": notes[:MAX_LISTED], **kinds})
    return report + film_counts + await save(connection, entries)


async def _load_films(connection: AsyncConnection, rows: Sequence[Row]) -> list[FilmEntry]:
    titled = is_among(movies.c.title_key, map(names.key, {row.film.title for row in rows if row.film}))
    found = await connection.execute(sa.select(*MOVIE_FIELDS).where(titled).order_by(movies.c.id))
    return [FilmEntry(Film(*fields), Film(*fields), movie_id) for movie_id, *fields in found]


async def _save_films(connection: AsyncConnection, films: Sequence[FilmEntry]) -> Imported:
    changed = {entry.id: movie_row(*entry.film) for entry in films if entry.id and entry.film != entry.stored}
    await update_rows(connection, movies, changed)
    new = [entry for entry in films if not entry.id]
    ids = await add_rows(connection, movies, new, lambda entry: movie_row(*entry.film))
    for entry, movie_id in zip(new, ids, strict=True):
        entry.id = movie_id
    if new or changed:
        await mark_changed(connection)
    return Imported(movies_added=len(new), movies_updated=len(changed))


async def offer_starter(connection: AsyncConnection) -> None:
    """Once in a database's life, so what the user deletes stays deleted."""
    if (await connection.execute(state.update().where(~state.c.starter_offered).values(starter_offered=True))).rowcount:
        rows = check_table(read_table(STARTER.read_bytes(), COLUMNS, STARTER_MAX_ROWS))
        await import_rows(connection, [replace(row, model_labelled=True) for row in rows])


async def remove_starter(connection: AsyncConnection) -> None:
    """Remove the model-labelled links, and the songs and films that nothing else holds."""
    gone = (await connection.execute(links.delete().where(links.c.model_labelled).returning(links))).all()
    lone_song = ~sa.exists().where(links.c.song_id == songs.c.id) & ~HAS_AUDIO
    lone_movie = ~sa.exists().where(links.c.movie_id == movies.c.id)
    await connection.execute(songs.delete().where(is_among(songs.c.id, {row.song_id for row in gone}), lone_song))
    await connection.execute(movies.delete().where(is_among(movies.c.id, {row.movie_id for row in gone}), lone_movie))
    if gone:
        await mark_changed(connection)
