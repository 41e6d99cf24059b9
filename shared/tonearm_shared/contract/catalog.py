"""Songs and films as the catalog's routes take and give them."""

from typing import Annotated, Generic, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from tonearm_shared.tables.cells import clean_text

MAX_NAME_CHARACTERS = 1000
MAX_URL_CHARACTERS = 2000
FIRST_YEAR = 1870
LAST_YEAR = 2200
MAX_ID = 2**63 - 1
MAX_LISTED = 1000  # ids in a request, and rows in an import's report
WEB_ADDRESS = r"^(?i:https?)://\S+$"  # a `javascript:` poster must never reach a page

T = TypeVar("T")
REVISION = Field(description="Changes whenever the catalog does.", examples=["8f0c1d52b7a94e0f9a3d6c1e5b7f2a40"])
CLEAN = BeforeValidator(lambda value: clean_text(value) if isinstance(value, str) else value)

Name = Annotated[str, StringConstraints(max_length=MAX_NAME_CHARACTERS), CLEAN]
Title = Annotated[str, StringConstraints(min_length=1, max_length=MAX_NAME_CHARACTERS), CLEAN]
Ids = Annotated[list[Annotated[int, Field(ge=0, le=MAX_ID)]], Field(max_length=MAX_LISTED)]
Year = Annotated[int, Field(ge=FIRST_YEAR, le=LAST_YEAR)]
Poster = Annotated[str, StringConstraints(pattern=WEB_ADDRESS, max_length=MAX_URL_CHARACTERS), CLEAN]


class SongRef(BaseModel):
    id: int = Field(examples=[7])
    title: str = Field(examples=["Eye of the Tiger"])
    artist: str = Field(description="Empty if unknown.", examples=["Survivor"])
    composer: str | None = Field(None, examples=["Frankie Sullivan, Jim Peterik"])
    publisher: str | None = Field(None, examples=[None])
    album: str | None = Field(None, examples=["Eye of the Tiger"])
    isrc: str | None = Field(None, examples=[None])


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


class Alias(BaseModel):
    title: Title
    artist: Name = ""


class Song(SongRef):
    credits: str = Field(description="The artist as an import gave it, which may be the songwriters.")
    aliases: list[Alias] = Field([], description="Other names under which it was enrolled, or that were merged in.")
    recordings: list[Enrolled] = Field(description="Empty for a song that cannot be identified yet.")
    movies: list[Appearance]
    possible_movies: list[Appearance] = Field(
        description="Films of other songs with this title. `PUT /v1/movies/{id}/songs/{song_id}` confirms one."
    )

    def ref(self) -> SongRef:
        return SongRef(**self.model_dump(include=set(SongRef.model_fields)))


class Enrolment(Song):
    """The song that a recording now belongs to."""

    outcome: Literal["new", "same_sound", "known"] = Field(
        description="`new`: the song's first recording. `same_sound`: it joined the song that it sounds like. "
        "`known`: it was there already."
    )
    note: str | None = Field(description="What happened, unless the recording is new.", examples=[None])


class MovieWithSongs(Movie):
    songs: list[SongRef]


class Page(BaseModel, Generic[T]):
    items: list[T]
    next: str | None = Field(description="The path and query of the next page.", examples=[None])


class SongChange(BaseModel):
    """Fields that are left out, or null, stay as they are. An empty text clears any but the title."""

    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"artist": "Survivor"}]})

    title: Title | None = None
    artist: Name | None = None
    composer: Name | None = None
    publisher: Name | None = None
    album: Name | None = None
    isrc: Name | None = None
    aliases: Annotated[list[Alias], Field(max_length=MAX_LISTED)] | None = None


class SongSplit(BaseModel):
    """What leaves for a new song. With neither `recordings` nor `movies`, each different sound becomes a song."""

    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{}]})

    recordings: Ids = []
    movies: Ids = []
    title: Title | None = Field(None, description="Of the new song. The default is the old one's.")
    artist: Name | None = None


class SongMerge(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"songs": [2]}]})

    songs: Ids = Field(min_length=1, description="These give up their recordings, films and names, and are deleted.")


class MovieChange(BaseModel):
    """Fields that are left out stay as they are. Null clears any but the title."""

    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"director": "Sylvester Stallone"}]})

    title: Title | None = None
    year: Year | None = None
    director: Name | None = None
    poster_url: Poster | None = None


class NewMovie(MovieChange):
    """A film is known by its title, year and director."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"title": "Sintel", "year": 2010}]})

    title: Title


class RowNote(BaseModel):
    row: int = Field(examples=[3])
    kind: Literal["merged", "ignored", "ambiguous"]
    detail: str = Field(examples=['The film "Up" was taken for "Up" (2009).'])


class Imported(BaseModel):
    rows: int = Field(0, examples=[3])
    songs_added: int = Field(0, examples=[2])
    songs_updated: int = Field(0, description="Songs that gained credits, a composer, publisher, album or ISRC.")
    movies_added: int = Field(0, examples=[1])
    movies_updated: int = Field(0, description="Films that gained a year, a director or a poster.")
    links_added: int = Field(0, examples=[3])
    links_confirmed: int = Field(0, description="Links that only the starter list had vouched for.")
    merged: int = Field(0, description="Names that were taken for a song or film that is written otherwise.")
    ignored: int = Field(0, description="Values that were not stored, as the catalog has others.")
    ambiguous: int = Field(0, description="Names that fit several songs or films, and so joined none.")
    notes: list[RowNote] = Field([], description=f"The first {MAX_LISTED} of those three kinds.")
    ignored_columns: list[str] = []

    def __add__(self, later: Self) -> Self:
        """The report of two parts of one import."""
        total = {name: value + getattr(later, name) for name, value in self}
        return self.model_copy(update=total | {"notes": total["notes"][:MAX_LISTED]})


class CatalogSummary(BaseModel):
    revision: str = REVISION
    songs: int = Field(examples=[315])
    movies: int = Field(examples=[195])
    recordings: int = Field(description="While this is 0, nothing can be identified.", examples=[12])
