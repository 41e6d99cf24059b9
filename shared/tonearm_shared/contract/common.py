"""Parts of an answer that every service uses."""

from typing import Literal

from pydantic import BaseModel, Field

Reason = Literal["silent", "too_short", "not_music", "no_beat", "uncertain", "no_metadata", "out_of_market"]


class ModelRef(BaseModel):
    """The model behind an answer. The same input and version give the same answer."""

    name: str
    version: str


class Tags(BaseModel):
    title: str | None = None
    artist: str | None = None
    album: str | None = None
    composer: str | None = None
    genre: str | None = None
    date: str | None = None


class Skipped(BaseModel):
    """A damaged stretch of a file."""

    at: float = Field(description="Seconds into the decoded audio.")
    cause: str


class AudioInfo(BaseModel):
    duration: float = Field(description="Seconds of decoded audio, whatever the header says.")
    sample_rate: int
    channels: int
    codec: str
    sha256: str = Field(description="Of the file's bytes.")
    tags: Tags = Tags()
    skipped: list[Skipped] = Field([], description="What could not be decoded.")
