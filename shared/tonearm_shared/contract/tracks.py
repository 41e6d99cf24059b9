"""Tracks as the library's routes take and give them."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from tonearm_shared.contract.analysis import Analysis, Answers
from tonearm_shared.contract.catalog import Name
from tonearm_shared.contract.common import ModelRef, Reason
from tonearm_shared.contract.genre import FEATURES, MOODS
from tonearm_shared.contract.registry import SERVICE_OF
from tonearm_shared.models.cards import Card
from tonearm_shared.spotify_ids import spotify_id_in

KEPT = tuple(name for name in Answers.model_fields if name not in ("audio", "errors", "scan"))  # a track's answers
NUMBERS = (
    *("tempo", "loudness", "duration", "year", "bit_rate", "beats_per_bar"),
    *(*FEATURES, *MOODS, "live_probability", "rank"),
)
MAX_PATH_BYTES = 2048  # it must fit an entry of a B-tree
SHA256 = "^[0-9a-f]{64}$"
# Where the library takes answers from the gateway: to store them, and to find what sounds like them.
STORE_ROUTE, SIMILAR_ROUTE = "/v1/tracks/files/{sha256}", "/answers/similar"
NO_SEED: dict[Reason, str] = {
    "not_music": "The seed holds no music to compare.",
    "no_beat": "The seed has no tempo, so nothing can be said to mix with it.",
    "uncertain": "The seed's key is not known, so nothing can be said to mix with it.",
}

PlaylistFormat = Literal["m3u8", "csv", "rekordbox", "traktor"]
Models = Mapping[str, Sequence[str]]


def _checked_path(text: str) -> str:
    if "\0" in text or len(text.encode()) > MAX_PATH_BYTES:
        raise ValueError(f"A path has at most {MAX_PATH_BYTES} bytes, and no NUL")
    return text


FilePath = Annotated[str, StringConstraints(min_length=1), AfterValidator(_checked_path)]
Isrc = Annotated[
    str,
    StringConstraints(pattern="^([A-Z]{2}[A-Z0-9]{3}[0-9]{7})?$"),
    BeforeValidator(lambda text: text.replace("-", "").strip().upper() if isinstance(text, str) else text),
]
SpotifyId = Annotated[
    str,
    StringConstraints(pattern="^([0-9A-Za-z]{22})?$"),
    BeforeValidator(lambda text: spotify_id_in(text) or text if isinstance(text, str) else text),
]


class Track(BaseModel):
    """A file's content, with the main values of its analysis. A value that is not known is null."""

    id: int
    title: str | None
    artist: str | None
    album: str | None
    year: int | None
    duration: float
    genre: str | None
    subgenre: str | None
    style: str | None
    tempo: float | None
    beats_per_bar: int | None
    key: str | None
    camelot: str | None
    loudness: float | None
    live: bool | None = Field(description="The liveness answer's `likely_live`.")
    live_probability: float | None
    danceability: float | None
    energy: float | None
    valence: float | None
    acousticness: float | None
    instrumentalness: float | None
    speechiness: float | None
    mood: str | None
    happy: float | None
    aggressive: float | None
    sad: float | None
    relaxed: float | None
    rank: float | None
    codec: str
    bit_rate: int | None
    sample_rate: int
    isrc: str | None
    spotify_id: str | None
    sha256: str
    recording: str = Field(description="Shared by the tracks that are copies of one recording.")
    added: datetime
    missing: bool = Field(description="It had paths, and all are gone. Lists leave it out.")
    paths: list[str] = Field(description="Every place that holds this content.")
    models: dict[str, list[str]] = Field(description="For each stored answer, the models that gave it.")


class WholeTrack(Track):
    analysis: Analysis


class SimilarTrack(Track):
    similarity: float = Field(description="The cosine of the two embeddings, up to 1.")


class Similar(BaseModel):
    items: list[SimilarTrack]
    reason: Reason | None = Field(None, description="Why the seed cannot be compared, or cannot be mixed.")


class Count(BaseModel):
    tracks: int


class Copies(BaseModel):
    """One recording that is stored more than once: as several tracks, or as one track with several paths."""

    tracks: list[Track] = Field(description="The best copy first.")


class TrackChange(BaseModel):
    """Fields that are left out, or null, stay as they are. An empty text clears one."""

    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"artist": "Survivor"}]})

    title: Name | None = None
    artist: Name | None = None
    album: Name | None = None
    isrc: Isrc | None = None
    spotify_id: SpotifyId | None = Field(None, description="Or the track's link or URI.")


class Place(BaseModel):
    path: FilePath = Field(examples=["/music/Survivor/Eye of the Tiger.flac"])


class Submission(BaseModel):
    """What the gateway hands to the library for one file."""

    change: TrackChange
    path: FilePath | None = None
    answers: Answers | None = None  # only those that are new


class Unmatched(BaseModel):
    row: int
    title: str | None
    artist: str | None
    reason: Literal["no_id", "not_found", "ambiguous", "linked_otherwise"]


class Linked(BaseModel):
    rows: int
    linked: int = Field(description="Rows that gave a track its Spotify id.")
    known: int = Field(description="Rows whose id a track had already.")
    unmatched: list[Unmatched]


def models_of(answer: BaseModel) -> list[str]:
    """A reference may join several models by `+`, as that of a ranking does."""
    refs = (value for _, value in answer if isinstance(value, ModelRef))
    return ["@".join(pair) for ref in refs for pair in zip(ref.name.split("+"), ref.version.split("+"), strict=False)]


def outdated(models: Models, cards: Mapping[str, Sequence[Card]]) -> list[str]:
    """The answers that the services in `cards` could add, or would now give with another model."""
    served = {service: {f"{card.name}@{card.version}" for card in own} for service, own in cards.items()}
    names = (name for name in KEPT if SERVICE_OF.get(name) in served)
    return [name for name in names if name not in models or not served[SERVICE_OF[name]].issuperset(models[name])]


def track_columns(kind: type[Track] = Track) -> dict[str, type]:
    """Of a table of tracks. `path` is the first of a track's paths."""
    fields = {name: field.annotation for name, field in kind.model_fields.items() if name not in ("paths", "models")}
    types = {name: next(iter(get_args(annotation)), annotation) for name, annotation in fields.items()}
    return {"id": int, "path": str, **types, "added": str}  # type: ignore[dict-item]


def track_row(track: Track) -> dict[str, Any]:
    return dict(track) | {"path": next(iter(track.paths), None), "added": track.added.isoformat(timespec="seconds")}
