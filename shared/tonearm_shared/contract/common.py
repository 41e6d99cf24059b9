"""Parts of an answer that every service uses."""

from typing import Literal

from pydantic import BaseModel, Field

Reason = Literal["silent", "too_short", "not_music", "no_beat", "uncertain", "no_metadata", "out_of_market"]


class ModelRef(BaseModel):
    """The model behind an answer. The same input and version give the same answer."""

    name: str
    version: str


class Tags(BaseModel):
    """What the file says of itself. Several values of one tag are joined by a semicolon and a space."""

    title: str | None = None
    artist: str | None = None
    album: str | None = None
    composer: str | None = None
    genre: str | None = None
    date: str | None = None
    publisher: str | None = Field(default=None, description="The publisher, or else the record label.")
    isrc: str | None = Field(default=None, examples=["GBAYE0601498"])
    spotify_id: str | None = Field(default=None, description="From a tag that holds a Spotify track's id or link.")


class Skipped(BaseModel):
    """A damaged stretch of a file."""

    at: float = Field(description="Seconds into the decoded audio.")
    cause: str


class AudioInfo(BaseModel):
    duration: float = Field(description="Seconds of decoded audio, whatever the header says.")
    sample_rate: int
    channels: int
    codec: str
    bit_rate: int | None = Field(default=None, description="Mean bits per second of the encoded audio alone.")
    timecode: str | None = Field(
        default=None, description="Of a video's first frame. `;` marks drop-frame.", examples=["01:00:00;00"]
    )
    frame_rate: float | None = Field(default=None, description="Of a video, not rounded.", examples=[30000 / 1001])
    sha256: str = Field(description="Of the file's bytes.")
    tags: Tags = Tags()
    skipped: list[Skipped] = Field([], description="What could not be decoded.")
