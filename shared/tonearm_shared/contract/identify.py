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
    speed: float | None = Field(description="1.04 is 4% fast. Null for the chroma method.", examples=[1.0])
    movies: list[Appearance]
    possible_movies: list[Appearance] = Field(description="Films of other songs with this title.")


class Cue(Found):
    start: float = Field(examples=[312.4])
    end: float = Field(examples=[371.0])


class Answer(BaseModel):
    reason: Reason | None = Field(None, description="`silent` or `too_short`, if there was nothing to look for.")
    catalog_revision: str = REVISION
    model: ModelRef


class Identification(Answer):
    matches: list[Found] = Field(description='Best first. An empty list is "no match".')


class CueSheet(Answer):
    cues: list[Cue] = Field(description="In order of their start.")
