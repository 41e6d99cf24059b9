"""A table of releases, and the parsed form from which every feature is made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from functools import cache
from math import isfinite, nan
from typing import Any, Self

from tonearm_hits.credits import NOBODY, Credit, parse_credit
from tonearm_hits.names import flags, title_and_song, words
from tonearm_shared.contract.common import AudioInfo
from tonearm_shared.tables import Column, parse_date
from tonearm_shared.workers import checkpoint

EPOCH = datetime(1970, 1, 1)
MINUTE = timedelta(minutes=1)
MINUTES_PER_DAY = 1440
MAX_DURATION_SECONDS = 86_400
PARSED_ROWS = 500  # between checkpoints

COLUMNS = (
    Column("id", "id", aliases=("track_id", "song_id", "uri", "track_uri"), description="Only echoed.", echoed=True),
    Column("title", required=True, aliases=("track", "track_name", "song", "song_title", "name"), echoed=True),
    Column(
        "artist_name",
        required=True,
        aliases=("artist", "artists", "artist_names", "performer", "singer"),
        description="Several names are joined with commas, `&` or `feat.`.",
        echoed=True,
    ),
    Column("composers_name", aliases=("composer", "composers", "composer_name", "songwriter")),
    Column(
        "release_time",
        "date",
        aliases=("release_date", "released", "date", "release_year", "year", "decade", "album_release_date"),
    ),
    Column("album", aliases=("album_name", "album_title")),
    Column("genre"),
    Column(
        "duration",
        "number",
        aliases=("length", "track_duration"),
        minimum=0,
        maximum=MAX_DURATION_SECONDS,
        unit="s",
        description="Seconds.",
    ),
)


@dataclass(slots=True)  # a frozen one takes five times as long to make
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

    def credited_to(self, artists: Credit) -> Self:
        return self if artists is self.artists else replace(self, artists=artists)

    @property
    def is_dated(self) -> bool:
        return isfinite(self.day)

    @property
    def whole_day(self) -> float | None:
        return self.day // 1 if isfinite(self.day) else None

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
    return (time - EPOCH) // MINUTE / MINUTES_PER_DAY


def to_date(day: float) -> date:
    """The date of a day since 1970."""
    return date.fromordinal(EPOCH.toordinal() + int(day // 1))


def parse_releases(table: Mapping[str, Sequence[Any]], number_columns: Sequence[str] = ()) -> list[Release]:
    """Releases from any of `COLUMNS`, each a list under its name."""
    blank = [None] * max(map(len, table.values()))
    _, names, artists, composers, times, albums, genres, durations = (table.get(c.name, blank) for c in COLUMNS)
    numbers = zip(*(table.get(name, blank) for name in number_columns), strict=True)
    # Credits, albums and genres repeat from row to row.
    credit, plain, kinds = cache(parse_credit), cache(words), cache(flags)
    releases: list[Release] = []
    # A column at a time is quicker than a row at a time.
    for start in range(0, len(blank), PARSED_ROWS):
        checkpoint()
        rows = slice(start, start + PARSED_ROWS)
        titles, songs = zip(*map(title_and_song, names[rows]), strict=True)
        plain_albums = list(map(plain, albums[rows]))
        releases += map(
            Release,
            songs,
            titles,
            list(map(flags, titles)),
            list(map(credit, artists[rows])),
            [credit(text).everyone for text in composers[rows]],
            [to_day(time) if time else nan for time in times[rows]],
            plain_albums,
            list(map(kinds, plain_albums)),
            list(map(plain, genres[rows])),
            # To the second, so that a spreadsheet's rounding cannot change a result.
            [round(duration or 0) or nan for duration in durations[rows]],
        )
    for release, values in zip(releases, numbers, strict=False):
        release.numbers = dict(zip(number_columns, values, strict=True))
    return releases


def table_from_audio(info: AudioInfo) -> dict[str, list[Any]]:
    """The one row that a file's tags and duration fill. A date whose day and month could be swapped is left out."""
    tags = info.tags
    dates = {parse_date(tags.date or "", "dmy"), parse_date(tags.date or "", "mdy")} - {None}
    row = {
        "title": tags.title,
        "artist_name": tags.artist,
        "composers_name": tags.composer,
        "release_time": dates.pop() if len(dates) == 1 else None,
        "album": tags.album,
        "genre": tags.genre,
        "duration": info.duration,
    }
    return {name: [value] for name, value in row.items()}
