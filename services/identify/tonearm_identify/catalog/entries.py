"""Songs in memory, where enrolment, import, split and merge decide about them. Saving writes only what changed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_identify.catalog.bulk import add_rows, copy_rows, is_among, update_rows
from tonearm_identify.catalog.songs import song_row
from tonearm_identify.catalog.store import mark_changed
from tonearm_identify.catalog.tables import DETAILS, HAS_AUDIO, aliases, links, movies, songs
from tonearm_shared import names
from tonearm_shared.contract.catalog import Imported
from tonearm_shared.problems import NotFound

NO_DETAILS = dict.fromkeys(DETAILS)


class Naming(NamedTuple):
    title: str
    artist: str

    @property
    def spelling(self) -> tuple[str, str]:
        return names.spelling(self.title), names.spelling(self.artist)


class Link(NamedTuple):
    film: str  # its title
    model_labelled: bool
    by_name: bool


@dataclass(eq=False, slots=True)
class Entry:
    title: str
    credits: str
    performer: str | None = None
    details: dict[str, str] = field(default_factory=dict)  # those of DETAILS that are known
    aliases: list[Naming] = field(default_factory=list)
    links: dict[int, Link] = field(default_factory=dict)  # by the film's id
    has_audio: bool = False
    id: int = 0  # until it is saved
    stored_fields: tuple[object, ...] = ()
    stored_links: dict[int, Link] = field(default_factory=dict)

    @property
    def artist(self) -> str:
        return self.credits if self.performer is None else self.performer

    @property
    def namings(self) -> list[Naming]:
        """All that it goes by."""
        performed = [] if self.performer is None else [Naming(self.title, self.performer)]
        return list(dict.fromkeys([Naming(self.title, self.credits), *performed, *self.aliases]))

    def is_called(self, naming: Naming) -> bool:
        return any(own.spelling == naming.spelling for own in self.namings)

    def link(self, movie_id: int, new: Link) -> None:
        """Of two sources, the surer stands."""
        old = self.links.get(movie_id, new)
        self.links[movie_id] = Link(new.film, old.model_labelled and new.model_labelled, old.by_name and new.by_name)

    def fill(self, details: Mapping[str, str]) -> None:
        self.details = {**details, **self.details}

    def has_isrc(self, isrc: str | None) -> bool | None:
        """None unless both are known."""
        return self.details["isrc"] == isrc if isrc and "isrc" in self.details else None

    def fields(self) -> tuple[object, ...]:
        return self.title, self.credits, self.performer, dict(self.details), list(self.aliases)

    def row(self) -> dict[str, Any]:
        others = self.namings[1:] if self.aliases or self.performer is not None else ()
        derived = song_row(self.title, self.credits, *chain.from_iterable(others))
        return {**derived, "performer": self.performer, **NO_DETAILS, **self.details}


async def load_titled(connection: AsyncConnection, titles: Iterable[str]) -> list[Entry]:
    """The songs with any edition of these titles, as a title or an alias, oldest first."""
    keys, works = set(), set()
    for title in dict.fromkeys(titles):
        keys.add(names.key(title))
        works.add(names.work_key(title))
    found = sa.union(
        sa.select(songs.c.id).where(is_among(songs.c.work_key, works)),
        sa.select(songs.c.id).where(is_among(songs.c.title_key, keys)),
        sa.select(aliases.c.song_id).where(is_among(aliases.c.work_key, works)),
    )
    return await _load(connection, list(await connection.scalars(found)))


async def load_song(connection: AsyncConnection, song_id: int) -> Entry:
    if found := await _load(connection, [song_id]):
        return found[0]
    raise NotFound(f"There is no song {song_id}.")


async def _load(connection: AsyncConnection, ids: Sequence[int]) -> list[Entry]:
    wanted = sa.select(HAS_AUDIO, *songs.c["id", "title", "credits", "performer", *DETAILS]).order_by(songs.c.id)
    found = {}
    for has_audio, song_id, title, credits, performer, *values in await connection.execute(
        wanted.where(is_among(songs.c.id, ids))
    ):
        details = {name: value for name, value in zip(DETAILS, values, strict=True) if value}
        found[song_id] = Entry(title, credits, performer, details, has_audio=has_audio, id=song_id)
    for row in await connection.execute(
        aliases.select().where(is_among(aliases.c.song_id, ids)).order_by(aliases.c.id)
    ):
        found[row.song_id].aliases.append(Naming(row.title, row.artist))
    linked = sa.select(*links.c["song_id", "movie_id"], movies.c.title, *links.c["model_labelled", "by_name"])
    for song_id, movie_id, *link in await connection.execute(linked.join(movies).where(is_among(links.c.song_id, ids))):
        found[song_id].links[movie_id] = Link(*link)
    for entry in found.values():
        entry.stored_fields, entry.stored_links = entry.fields(), dict(entry.links)
    return list(found.values())


async def save(connection: AsyncConnection, entries: Sequence[Entry]) -> Imported:
    """Give new entries their ids, and count the changes."""
    new = [entry for entry in entries if not entry.id]
    changed = [entry for entry in entries if entry.id and entry.fields() != entry.stored_fields]
    relinked = [entry for entry in entries if entry.links != entry.stored_links]
    outdated = [entry for entry in relinked if entry.id]
    for entry, song_id in zip(new, await add_rows(connection, songs, new, Entry.row), strict=True):
        entry.id = song_id
    await update_rows(connection, songs, {entry.id: entry.row() for entry in changed})
    alias_rows = [
        {"song_id": entry.id, **alias._asdict(), "work_key": names.work_key(alias.title)}
        for entry in new + changed
        for alias in entry.aliases
    ]
    link_rows = [
        {"song_id": entry.id, "movie_id": movie_id, "model_labelled": link.model_labelled, "by_name": link.by_name}
        for entry in relinked
        for movie_id, link in entry.links.items()
    ]
    for table, owners, rows in ((aliases, changed, alias_rows), (links, outdated, link_rows)):
        if owners:
            await connection.execute(table.delete().where(is_among(table.c.song_id, (entry.id for entry in owners))))
        await copy_rows(connection, table, rows, dict)
    if new or changed or relinked:
        await mark_changed(connection)
    pairs = [(entry.stored_links.get(movie_id), link) for entry in relinked for movie_id, link in entry.links.items()]
    return Imported(
        songs_added=len(new),
        songs_updated=len(changed),
        links_added=sum(old is None for old, _ in pairs),
        links_confirmed=sum(old is not None and old.model_labelled > link.model_labelled for old, link in pairs),
    )
