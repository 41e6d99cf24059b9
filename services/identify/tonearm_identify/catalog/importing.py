"""Merging a checked table into the catalog, and the starter list that a new catalog begins with."""

from collections import defaultdict
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_identify.catalog import names
from tonearm_identify.catalog.bulk import WAS_INSERTED, insert_many, is_among
from tonearm_identify.catalog.movies import add_links
from tonearm_identify.catalog.sheet import COLUMNS, MovieKey, Sheet, SongKey, check_table
from tonearm_identify.catalog.store import mark_changed
from tonearm_identify.catalog.tables import ARTIST, links, movies, recordings, songs, state
from tonearm_shared.contract.catalog import Imported
from tonearm_shared.tables import read_table

STARTER = Path(__file__).with_name("starter.csv")
STARTER_MAX_ROWS = 10_000
HAS_AUDIO = sa.exists().where(recordings.c.song_id == songs.c.id)


async def merge(connection: AsyncConnection, sheet: Sheet, *, model_labelled: bool = False) -> Imported:
    """Add what is new and fill in blanks. Nothing is overwritten, so a second run changes nothing."""
    movie_ids, inserted = await _merge_movies(connection, sheet)
    song_ids, songs_added = await _merge_songs(connection, sheet)
    pairs = sorted((song_id, movie_ids[movie]) for song, movie in sheet.links for song_id in song_ids[song])
    links_added = await add_links(connection, dict.fromkeys(pairs, model_labelled))
    if inserted or songs_added:
        await mark_changed(connection)
    return Imported(
        rows=sheet.rows,
        songs_added=songs_added,
        movies_added=inserted.count(True),
        movies_updated=inserted.count(False),
        links_added=links_added,
        ignored_columns=sheet.ignored_columns,
    )


async def _merge_movies(connection: AsyncConnection, sheet: Sheet) -> tuple[dict[MovieKey, int], list[bool]]:
    """Each film's id, and for each row that changed whether it is new."""
    if not sheet.movies:
        return {}, []
    new = insert_many(movies, list(sheet.movies.values()))
    gains = {name: movies.c[name].is_(None) & new.excluded[name].is_not(None) for name in ("director", "poster_url")}
    filled = {name: sa.func.coalesce(movies.c[name], new.excluded[name]) for name in gains}
    words = sa.case((gains["director"], new.excluded.words), else_=movies.c.words)
    upsert = new.on_conflict_do_update(
        "movies_identity", set_={**filled, "words": words}, where=sa.or_(*gains.values())
    )
    inserted = list(await connection.scalars(upsert.returning(WAS_INSERTED)))
    titled = is_among(movies.c.title_key, {title for title, _ in sheet.movies})
    rows = await connection.execute(sa.select(*movies.c["title_key", "year", "id"]).where(titled))
    return {(title, year): movie_id for title, year, movie_id in rows}, inserted


async def _merge_songs(connection: AsyncConnection, sheet: Sheet) -> tuple[dict[SongKey, set[int]], int]:
    """The songs that each row stands for: its own, and enrolled ones whose artist its credits name."""
    enrolled = defaultdict(list)
    for song in await connection.execute(sa.select(*songs.c["id", "title_key", "work_key"], ARTIST).where(HAS_AUDIO)):
        enrolled[song.work_key].append(song)
    ids: dict[SongKey, set[int]] = defaultdict(set)
    new = []
    for key, row in sheet.songs.items():
        named = [song for song in enrolled.get(row["work_key"], ()) if names.credits_name(row["credits"], song.artist)]
        ids[key].update(song.id for song in named)
        if all(song.title_key != row["title_key"] for song in named):
            new.append(row)
    added = (await connection.execute(insert_many(songs, new).on_conflict_do_nothing())).rowcount if new else 0
    titled = is_among(songs.c.title_key, {title for title, _ in sheet.songs})
    for title, credits, song_id in await connection.execute(
        sa.select(*songs.c["title_key", "credits_key", "id"]).where(titled)
    ):
        ids[title, credits].add(song_id)
    return ids, added


async def offer_starter(connection: AsyncConnection) -> None:
    """Once in a database's life, so what the user deletes stays deleted."""
    if (await connection.execute(state.update().where(~state.c.starter_offered).values(starter_offered=True))).rowcount:
        sheet = check_table(read_table(STARTER.read_bytes(), COLUMNS, STARTER_MAX_ROWS))
        await merge(connection, sheet, model_labelled=True)


async def remove_starter(connection: AsyncConnection) -> None:
    """Remove the model-labelled links, and the songs and films that nothing else holds."""
    gone = (await connection.execute(links.delete().where(links.c.model_labelled).returning(links))).all()
    lone_song = ~sa.exists().where(links.c.song_id == songs.c.id) & ~HAS_AUDIO
    lone_movie = ~sa.exists().where(links.c.movie_id == movies.c.id)
    await connection.execute(songs.delete().where(is_among(songs.c.id, {row.song_id for row in gone}), lone_song))
    await connection.execute(movies.delete().where(is_among(movies.c.id, {row.movie_id for row in gone}), lone_movie))
    if gone:
        await mark_changed(connection)
