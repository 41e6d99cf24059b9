"""The genre service's answers: POST /v1/genre, POST /v1/features, and the embedding that the library stores."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from tonearm_shared.contract.common import ModelRef, Reason

EXAMPLE: dict[str, Any] = {
    "genre": "rock",
    "reason": None,
    "probabilities": {"rock": 0.81, "metal": 0.12, "pop": 0.04, "blues": 0.02, "country": 0.01},
    "style": "punk",
    "tags": {"rock": 0.44, "punk": 0.31, "alternative": 0.2},
    "timeline": [{"start": 0, "end": 30, "genre": "rock", "probability": 0.81, "reason": None}],
    "model": {"name": "default", "version": "5d41402abc4b"},
}

FEATURES = ("danceability", "energy", "valence", "acousticness", "instrumentalness", "speechiness")
Mood = Literal["happy", "aggressive", "sad", "relaxed"]
MOODS: tuple[Mood, ...] = ("happy", "aggressive", "sad", "relaxed")
EMBEDDING_SIZE = 64

Share = Annotated[float, Field(ge=0, le=1)]


class GenreSpan(BaseModel):
    start: float
    end: float
    genre: str | None = None
    probability: float | None = Field(None, description="Of the likeliest class, also when that is too low to name.")
    reason: Reason | None = None


class GenreResult(BaseModel):
    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLE]})

    genre: str | None = None
    reason: Reason | None = Field(None, description="Why `genre` is null.")
    probabilities: dict[str, float] = Field({}, description="Every class, likeliest first. Empty if there is no music.")
    subgenre: str | None = Field(None, description="The likeliest of `subgenres`, if sure, for electronic music.")
    subgenres: dict[str, float] = Field({}, description="Probabilities, were the music electronic, likeliest first.")
    style: str | None = Field(None, description="The strongest tag that names a style, such as `electronic` or `folk`.")
    tags: dict[str, float] = Field({}, description="The strongest tags for style, mood, voice and instruments.")
    timeline: list[GenreSpan] = Field([], description="Spans of about 30 s that tile the recording.")
    model: ModelRef


class FeaturesResult(BaseModel):
    """Estimates from the sound, on Spotify's scales."""

    danceability: Share | None = Field(None, description="How steady and strong the beat is, at a tempo to dance to.")
    energy: Share | None = Field(None, description="How fast, dense and noisy it sounds, whatever the file's level.")
    valence: Share | None = Field(None, description="From sad or angry to cheerful.")
    acousticness: Share | None = Field(None, description="From electric and electronic to acoustic.")
    instrumentalness: Share | None = Field(None, description="Above 0.5, there is probably no singing or rapping.")
    speechiness: Share | None = Field(None, description="Above 0.66, it is speech. Most music is under 0.33.")
    moods: dict[Mood, Share] = Field({}, description="They add up to 1, likeliest first. Empty if there is no music.")
    mood: Mood | None = Field(None, description="The likeliest of `moods`, if it is likelier than the rest together.")
    reason: Reason | None = Field(None, description="Why values are null. Speech still gets its `speechiness`.")
    model: ModelRef


class Embedding(BaseModel):
    """For similarity by cosine. Vectors of different model versions cannot be compared."""

    vector: list[float] = Field([], description=f"{EMBEDDING_SIZE} numbers of unit length. Empty if there is no music.")
    reason: Reason | None = Field(None, description="Why `vector` is empty.")
    model: ModelRef
