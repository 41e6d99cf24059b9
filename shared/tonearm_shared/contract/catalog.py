"""Songs and films as the catalog's routes take and give them."""

from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from tonearm_shared.tables.cells import clean_text

MAX_NAME_CHARACTERS = 1000
MAX_URL_CHARACTERS = 2000
FIRST_YEAR = 1870
LAST_YEAR = 2200
MAX_ID = 2**63 - 1
WEB_ADDRESS = r"^(?i:https?)://\S+$"  # a `javascript:` poster must never reach a page

T = TypeVar("T")
REVISION = Field(description="Changes whenever the catalog does.", examples=["8f0c1d52b7a94e0f9a3d6c1e5b7f2a40"])
CLEAN = BeforeValidator(lambda value: clean_text(value) if isinstance(value, str) else value)

Name = Annotated[str, StringConstraints(max_length=MAX_NAME_CHARACTERS), CLEAN]
Title = Annotated[str, StringConstraints(min_length=1, max_length=MAX_NAME_CHARACTERS), CLEAN]
Year = Annotated[int, Field(ge=FIRST_YEAR, le=LAST_YEAR)]
Poster = Annotated[str, StringConstraints(pattern=WEB_ADDRESS, max_length=MAX_URL_CHARACTERS), CLEAN]


class SongRef(BaseModel):
    id: int = Field(examples=[7])
    title: str = Field(examples=["Eye of the Tiger"])
    artist: str = Field(description="Empty if unknown.", examples=["Survivor"])


class Movie(BaseModel):
    id: int = Field(examples=[3])
    title: str = Field(examples=["Rocky III"])
    year: int | None = Field(examples=[1982])
    director: str | None = Field(examples=["Sylvester Stallone"])
    poster_url: str | None = Field(examples=[None])


class Appearance(Movie):
    model_labelled: bool = Field(description="Only the starter list says that the song is in this film.")


class Enrolled(BaseModel):
    id: int
    duration: float = Field(examples=[245.6])
    sha256: str | None = Field(description="Of the file that was enrolled.")


class Song(SongRef):
    credits: str = Field(description="The artist as first given, which in an import may be the songwriters.")
    recordings: list[Enrolled] = Field(description="Empty for a song that cannot be identified yet.")
    movies: list[Appearance]
    possible_movies: list[Appearance] = Field(
        description="Films of other songs with this title. `PUT /v1/movies/{id}/songs/{song_id}` confirms one."
    )


class MovieWithSongs(Movie):
    songs: list[SongRef]


class Page(BaseModel, Generic[T]):
    items: list[T]
    next: str | None = Field(description="The path and query of the next page.", examples=[None])


class SongChange(BaseModel):
    """Fields that are left out, or null, stay as they are."""

    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"artist": "Survivor"}]})

    title: Title | None = None
    artist: Name | None = None


class MovieChange(BaseModel):
    """Fields that are left out stay as they are. Null clears any but the title."""

    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"director": "Sylvester Stallone"}]})

    title: Title | None = None
    year: Year | None = None
    director: Name | None = None
    poster_url: Poster | None = None


class NewMovie(MovieChange):
    """A film is known by its title and year."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"title": "Sintel", "year": 2010}]})

    title: Title


class Imported(BaseModel):
    rows: int = Field(examples=[3])
    songs_added: int = Field(examples=[2])
    movies_added: int = Field(examples=[1])
    movies_updated: int = Field(description="Films that gained a director or a poster.", examples=[0])
    links_added: int = Field(examples=[3])
    ignored_columns: list[str] = []


class CatalogSummary(BaseModel):
    revision: str = REVISION
    songs: int = Field(examples=[315])
    movies: int = Field(examples=[195])
    recordings: int = Field(description="While this is 0, nothing can be identified.", examples=[12])
