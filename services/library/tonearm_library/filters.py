"""What a request may ask of tracks, and the same as SQL."""

from collections.abc import Iterator
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat, model_validator
from sqlalchemy.dialects.postgresql import TSQUERY

from tonearm_library.tables import paths, tracks
from tonearm_shared import names
from tonearm_shared.contract.catalog import Name
from tonearm_shared.contract.genre import Mood
from tonearm_shared.contract.tracks import NUMBERS, SHA256, FilePath, Isrc, SpotifyId
from tonearm_shared.exports.collection import WINDOWS_PATH
from tonearm_shared.keys import Key

ANY_OF = "Any of several, joined by commas."
BOUNDS = tuple(f"{end}_{name}" for name in NUMBERS for end in ("min", "max"))
SPLIT = BeforeValidator(lambda text: [part.strip() for part in text.split(",")] if isinstance(text, str) else text)
# As tags and Spotify spell them.
GENRE_NAMES = {"hip-hop": "hiphop", "hip hop": "hiphop", "r&b": "rnb", "r-n-b": "rnb"}
GENRE_NAMES |= {"drum-and-bass": "drum and bass", "breakbeat": "breaks"}

OTHER = tracks.alias("other")


def _spellings(labels: list[str]) -> list[str]:
    """The classes of a user's own model may have capitals."""
    return sorted(
        {each for text in labels for each in (text, text.lower(), text.title(), GENRE_NAMES.get(text.lower(), text))}
    )


Labels = Annotated[list[Name], SPLIT, AfterValidator(_spellings)]
Moods = Annotated[list[Annotated[Mood, BeforeValidator(str.lower)]], SPLIT]
Keys = Annotated[list[Annotated[str, AfterValidator(lambda text: Key.parse(text).camelot)]], SPLIT]
Condition = sa.ColumnElement[bool]


class Filters(BaseModel):
    """Besides these, `min_NAME` and `max_NAME` for each of `NUMBERS`. A bound leaves out tracks without that value."""

    model_config = ConfigDict(extra="forbid")

    q: Name = Field("", description="Words of the title, artist, album or file name, or their beginnings.")
    artist: Name | None = Field(None, description="The whole name, whatever its case and accents.")
    album: Name | None = Field(None, description="The whole name, whatever its case and accents.")
    genre: Labels | None = Field(None, description=ANY_OF)
    subgenre: Labels | None = Field(None, description=ANY_OF)
    style: Labels | None = Field(None, description=ANY_OF)
    mood: Moods | None = Field(None, description=ANY_OF)
    camelot: Keys | None = Field(None, description=f"Such as `8A`. {ANY_OF}")
    key: Keys | None = Field(None, description=f"Such as `A minor` or `Am`. {ANY_OF}")
    codec: Labels | None = Field(None, description=ANY_OF)
    live: bool | None = Field(None, description="By `likely_live`. False keeps the uncertain tracks.")
    best: bool | None = Field(None, description="Only the best copy of each recording, or only the others.")
    duplicate: bool | None = Field(None, description="With another copy or another path, or with neither.")
    missing: bool = Field(False, description="The tracks whose files are gone, in place of the rest.")
    folder: FilePath | None = Field(None, description="With a path in this folder or below it, or this very path.")
    sha256: str | None = Field(None, pattern=SHA256, description="Of the file. It also finds a missing track.")
    isrc: Isrc | None = None
    spotify_id: SpotifyId | None = None
    bounds: dict[str, FiniteFloat] = {}

    @model_validator(mode="before")
    @classmethod
    def _gather_bounds(cls, given: dict[str, Any]) -> dict[str, Any]:
        bounds = {name: value for name, value in given.items() if name in BOUNDS}
        return {name: value for name, value in given.items() if name not in bounds} | {"bounds": bounds}

    def conditions(self) -> Iterator[Condition]:
        if self.sha256:
            yield tracks.c.sha256 == self.sha256
        if self.missing or not self.sha256:
            yield tracks.c.missing if self.missing else ~tracks.c.missing
        if self.q:
            yield tracks.c.search.bool_op("@@")(sa.cast(sa.literal(names.prefix_query(self.q), sa.Text), TSQUERY))
        for name in ("artist", "album"):
            if text := getattr(self, name):
                yield tracks.c[f"{name}_key"] == names.key(text)
        for name in ("genre", "subgenre", "style", "mood", "camelot", "key", "codec"):
            if (labels := getattr(self, name)) is not None:
                column = tracks.c["camelot" if name == "key" else name]
                yield column.in_(labels) if name != "genre" else _is_of_genre(labels)
        for name in ("isrc", "spotify_id"):
            if code := getattr(self, name):
                yield tracks.c[name] == code
        for name, bound in self.bounds.items():
            end, _, number = name.partition("_")
            yield tracks.c[number] >= bound if end == "min" else tracks.c[number] <= bound
        if self.live is not None:
            yield tracks.c.live.is_(True) if self.live else tracks.c.live.is_not(True)
        if self.best is not None:
            has_better = _has_copy(sa.tuple_(OTHER.c.quality, tracks.c.id) > sa.tuple_(tracks.c.quality, OTHER.c.id))
            yield ~has_better if self.best else has_better
        if self.duplicate is not None:
            is_repeated = _has_copy(OTHER.c.id != tracks.c.id) | (tracks.c.path_count > 1)
            yield is_repeated if self.duplicate else ~is_repeated
        if self.folder:
            yield _is_under(self.folder)


def _is_of_genre(labels: list[str]) -> Condition:
    return tracks.c.genre.in_(labels) | tracks.c.subgenre.in_(labels)


def _has_copy(condition: Condition) -> Condition:
    return sa.exists().where(OTHER.c.recording == tracks.c.recording, ~OTHER.c.missing, condition)


def _is_under(folder: str) -> Condition:
    separator = "\\" if WINDOWS_PATH.match(folder) and "/" not in folder else "/"
    stem = folder.rstrip(separator)
    is_below = (paths.c.path >= stem + separator) & (paths.c.path < stem + chr(ord(separator) + 1))
    return tracks.c.id.in_(sa.select(paths.c.track_id).where(is_below | (paths.c.path == folder)))
