"""What identification answers."""

from pydantic import BaseModel, Field

from tonearm_shared.contract.catalog import REVISION, Appearance, SongRef
from tonearm_shared.contract.common import ModelRef, Reason


class Found(BaseModel):
    song: SongRef
    confidence: float = Field(description="The chance that this is the right song.", examples=[0.99])
    offset: float | None = Field(
        description="Where in the song the clip or cue starts; negative if the song begins later than the clip. "
        "Null for the chroma method.",
        examples=[61.2],
    )
    speed: float | None = Field(description="The tempo ratio: 1.04 is 4% fast. Null for chroma.", examples=[1.0])
    pitch: float | None = Field(
        None, description="Semitones by which the query is higher than the song. Null for the chroma method."
    )
    partial: bool = Field(False, description="The query and the song share a passage, and then part ways.")
    movies: list[Appearance]
    possible_movies: list[Appearance] = Field(description="Films of other songs with this title.")


class Cue(Found):
    start: float = Field(examples=[312.4])
    end: float = Field(examples=[371.0])


class Stretch(BaseModel):
    start: float = Field(examples=[371.0])
    end: float = Field(examples=[402.5])


class SearchResult(BaseModel):
    reason: Reason | None = Field(None, description="`silent` or `too_short`, if there was nothing to look for.")
    catalog_revision: str = REVISION
    model: ModelRef


class Identification(SearchResult):
    matches: list[Found] = Field(description='Best first. An empty list is "no match".')


class CueSheet(SearchResult):
    cues: list[Cue] = Field(description="In order of their start.")
    unidentified: list[Stretch] = Field([], description="Where there is music that matches no enrolled song.")
    duration: float | None = Field(None, description="Of the scanned file, in seconds.", examples=[5400.0])
    timecode: str | None = Field(None, description="A video's start timecode.", examples=["01:00:00;00"])
    frame_rate: float | None = Field(None, description="A video's frames a second.", examples=[29.97])
