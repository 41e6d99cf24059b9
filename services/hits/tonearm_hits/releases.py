"""A table of releases, and the parsed form from which every feature is made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cache
from math import isfinite, nan
from typing import Any

from tonearm_hits.names import NOBODY, Credit, flags, parse_credit, title_and_song, words
from tonearm_shared.contract.common import AudioInfo
from tonearm_shared.tables import Column, parse_date

EPOCH = datetime(1970, 1, 1)
MINUTES_PER_DAY = 1440
MAX_DURATION_SECONDS = 86_400

COLUMNS = (
    Column("id", "id", aliases=("track_id", "song_id", "uri"), description="Only echoed."),
    Column("title", required=True, aliases=("track", "track_name", "song", "song_title", "name")),
    Column(
        "artist_name",
        required=True,
        aliases=("artist", "artists", "artist_names", "performer", "singer"),
        description="Several names are joined with commas, `&` or `feat.`.",
    ),
    Column("composers_name", aliases=("composer", "composers", "composer_name", "songwriter")),
    Column(
        "release_time",
        "date",
        aliases=("release_date", "released", "date", "release_year", "year", "decade"),
    ),
    Column("album", aliases=("album_name", "album_title")),
    Column("genre"),
    Column(
        "duration",
        "number",
        aliases=("length",),
        minimum=0,
        maximum=MAX_DURATION_SECONDS,
        unit="s",
        description="Seconds.",
    ),
)


@dataclass(frozen=True, slots=True)
class Release:
    """One track. What is unknown is empty or NaN."""

    song: str = ""
    title: str = ""
    title_flags: frozenset[str] = frozenset()
    artists: Credit = NOBODY
    composers: tuple[str, ...] = ()
    day: float = nan
    """Days since 1970, to the minute. A whole number is a date without a time."""
    album: str = ""
    album_flags: frozenset[str] = frozenset()
    genre: str = ""
    duration: float = nan
    numbers: Mapping[str, float | None] = field(default_factory=dict)
    """The further columns of a user's own chart."""

    @property
    def is_dated(self) -> bool:
        return isfinite(self.day)

    @property
    def has_time(self) -> bool:
        """Whether the time of day is known."""
        return self.day % 1 > 0

    @property
    def album_key(self) -> tuple[object, ...] | None:
        """What the tracks of one album have in common, or None if this one stands alone.

        An album is released at one time by the same artists. Without a date, its name must do.
        """
        if not self.artists.main:
            return None
        if self.is_dated:
            return self.artists.main, self.day, self.album
        return (self.artists.main, self.album) if self.album else None


def to_day(time: datetime) -> float:
    """Days since 1970, to the minute."""
    return (time - EPOCH) // timedelta(minutes=1) / MINUTES_PER_DAY


def to_date(day: float) -> date:
    """The date of a day since 1970."""
    return date.fromordinal(EPOCH.toordinal() + int(day // 1))


def parse_releases(rows: Sequence[Mapping[str, Any]], number_columns: Sequence[str] = ()) -> list[Release]:
    """Releases from rows that have any of `COLUMNS`."""
    # Credits, albums and genres repeat from row to row.
    credit, plain = cache(parse_credit), cache(words)
    kinds = cache(flags)
    releases = []
    for row in rows:
        title, song = title_and_song(row.get("title"))
        album, time = plain(row.get("album")), row.get("release_time")
        releases.append(
            Release(
                song=song,
                title=title,
                title_flags=kinds(title),
                artists=credit(row.get("artist_name")),
                composers=credit(row.get("composers_name")).everyone,
                day=to_day(time) if time else nan,
                album=album,
                album_flags=kinds(album),
                genre=plain(row.get("genre")),
                # To the second, so that a spreadsheet's rounding cannot change a result.
                duration=round(row.get("duration") or 0) or nan,
                numbers={name: row.get(name) for name in number_columns},
            )
        )
    return releases


def row_from_audio(info: AudioInfo) -> dict[str, Any]:
    """The row that a file's tags and duration fill. A date whose day and month could be swapped is left out."""
    tags = info.tags
    dates = {parse_date(tags.date or "", "dmy"), parse_date(tags.date or "", "mdy")} - {None}
    return {
        "title": tags.title,
        "artist_name": tags.artist,
        "composers_name": tags.composer,
        "release_time": dates.pop() if len(dates) == 1 else None,
        "album": tags.album,
        "genre": tags.genre,
        "duration": info.duration,
    }
