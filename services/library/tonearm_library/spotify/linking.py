"""Giving tracks the Spotify ids of the rows of an Exportify file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_library.reading import among
from tonearm_library.tables import tracks
from tonearm_shared import names
from tonearm_shared.contract.tracks import Linked, Unmatched
from tonearm_shared.spotify_ids import spotify_id_in
from tonearm_shared.tables import Column, InvalidTable, Table, spotify
from tonearm_shared.workers import Workers

LENGTH = next(column for column in spotify.FEATURE_COLUMNS if column.name == "duration_ms")
LINK = Column("id", aliases=spotify.ID.aliases, required=True, description="The track's id, URI or link.")
COLUMNS = (LINK, spotify.NAME, spotify.ARTISTS, spotify.ISRC, LENGTH)
EXAMPLE = {"id": "2KH16WveTQWT6KOG9Rg6e2", "name": "Eye of the Tiger", "artists": "Survivor", "duration_ms": 245640}
LENGTH_TOLERANCE_SECONDS = 4.0  # releases of one recording differ in the silence at its ends
BETWEEN_ARTISTS = re.compile(r"[;,/&]|\b(?:and|feat|featuring|ft|with|vs)\b", re.IGNORECASE)
ARTICLE = re.compile(r"^\s*the\s+", re.IGNORECASE)

Candidate = sa.Row[Any]


class Row(NamedTuple):
    number: int
    spotify_id: str | None
    title: str | None
    artist: str | None
    isrc: str | None
    seconds: float | None
    title_key: str


def rows_of(table: Table) -> list[Row]:
    if "isrc" not in table.present and not {"name", "artists"} <= table.present:
        raise InvalidTable("The table needs an ISRC column, or columns for the track's name and its artists.")
    return [
        Row(
            number,
            spotify_id_in(row["id"] or ""),
            row["name"],
            row["artists"],
            row["isrc"] and row["isrc"].replace("-", "").upper(),
            row["duration_ms"] and row["duration_ms"] / 1000,
            names.work_key(row["name"] or ""),
        )
        for number, row in zip(table.row_numbers, table.rows(), strict=True)
    ]


def artists_of(credit: str | None) -> set[str]:
    parts = [credit or "", *BETWEEN_ARTISTS.split(credit or "")]
    return {names.key(ARTICLE.sub("", part)) for part in parts} - {"", "the"}


def is_namesake(row: Row, track: Candidate) -> bool:
    is_as_long = not row.seconds or abs(row.seconds - track.duration) <= LENGTH_TOLERANCE_SECONDS
    return is_as_long and not artists_of(row.artist).isdisjoint(artists_of(track.artist))


def grouped(candidates: Iterable[Candidate], name: str) -> dict[str, list[Candidate]]:
    groups = defaultdict(list)
    for track in candidates:
        if key := getattr(track, name):
            groups[key].append(track)
    return groups


def match(rows: Sequence[Row], candidates: Sequence[Candidate]) -> tuple[dict[int, str], Linked]:
    """The new ids by track, and the report. An id that a track has already is never replaced."""
    by_isrc, by_title = grouped(candidates, "isrc"), grouped(candidates, "title_key")
    known = {track.spotify_id for track in candidates if track.spotify_id}
    links: dict[int, str] = {}
    report = Linked(rows=len(rows), linked=0, known=0, unmatched=[])
    for row in sorted(rows, key=lambda row: row.isrc not in by_isrc):  # the surer matches choose first
        coded = by_isrc.get(row.isrc or "", [])
        found = coded or [track for track in by_title.get(row.title_key, []) if is_namesake(row, track)]
        free = [track for track in found if not track.spotify_id and track.id not in links]
        is_ambiguous = not coded and len({track.recording for track in found}) > 1
        if row.spotify_id in known:
            report.known += 1
        elif row.spotify_id and free and not is_ambiguous:
            links |= dict.fromkeys((track.id for track in free), row.spotify_id)
            known.add(row.spotify_id)
            report.linked += 1
        else:
            unmatched = Unmatched(row=row.number, title=row.title, artist=row.artist, reason="no_id")
            if row.spotify_id:
                unmatched.reason = "ambiguous" if is_ambiguous else "linked_otherwise" if found else "not_found"
            report.unmatched.append(unmatched)
    report.unmatched.sort(key=lambda each: each.row)
    return links, report


async def link(connection: AsyncConnection, workers: Workers, rows: Sequence[Row]) -> Linked:
    keys = ("isrc", "title_key", "spotify_id")
    is_named = sa.or_(*(among(tracks.c[name], [getattr(row, name) for row in rows]) for name in keys))
    wanted = sa.select(*tracks.c["id", "artist", "duration", "recording", *keys]).where(is_named, ~tracks.c.missing)
    links, report = await workers.run(match, rows, (await connection.execute(wanted)).all())
    if links:
        update = tracks.update().where(tracks.c.id == sa.bindparam("track")).values(spotify_id=sa.bindparam("link"))
        await connection.execute(update, [{"track": track, "link": link} for track, link in links.items()])
    return report
