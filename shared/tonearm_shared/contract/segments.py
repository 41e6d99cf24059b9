"""The answer of /v1/segments."""

from bisect import bisect_left
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from tonearm_shared.contract.common import ModelRef, Reason

Function = Literal["intro", "verse", "chorus", "instrumental", "outro", "bridge", "drop", "breakdown", "silence"]
SAME_BEAT_SECONDS = 0.01
Probability = Annotated[float, Field(ge=0, le=1)]


class Section(BaseModel):
    start: float = Field(examples=[14.2])
    end: float = Field(examples=[29.7])
    label: str = Field(description="Shared by sections that sound alike: A to Z, then AA and on.", examples=["B"])
    confidence: Probability = Field(description="That a section starts within four beats of `start`.", examples=[0.9])
    function: Function | None = Field(None, description="Its part in a song or a dance track, where that is clear.")
    function_confidence: Probability | None = None
    tempo: float | None = Field(None, description="BPM; null where the section has no beat.", examples=[123.9])
    tempo_confidence: Probability | None = None
    key: str | None = Field(None, examples=["A minor"])
    camelot: str | None = Field(None, examples=["8A"])
    key_confidence: Probability | None = None
    loudness: float | None = Field(None, description="Integrated LUFS; null where silent.", examples=[-8.4])


class GridEntry(BaseModel):
    """A beat from which the tempo is constant, until the next entry."""

    start: float = Field(description="Seconds.", examples=[0.48])
    bpm: float = Field(examples=[124.0])
    beat: int = Field(description="Its place in the bar, where 1 is a downbeat.", examples=[1])


def bar_positions(beats: list[float], downbeats: list[float], per_bar: int) -> list[int]:
    """Each beat's place in its bar, from 1. A pickup counts back from the first downbeat."""
    firsts = {bisect_left(beats, downbeat - SAME_BEAT_SECONDS) for downbeat in downbeats}
    positions, first = [], min(firsts, default=0)
    for index in range(len(beats)):
        first = index if index in firsts else first
        positions.append((index - first) % per_bar + 1)
    return positions


class SegmentsResult(BaseModel):
    sections: list[Section] = Field(description="They tile 0 to the duration.")
    beats: list[float] = Field([], description="Seconds.", examples=[[0.48, 0.97, 1.45, 1.94, 2.42]])
    downbeats: list[float] = Field([], description="The beats that start a bar.", examples=[[0.48, 2.42]])
    grid: list[GridEntry] = Field([], description="For DJ programs. Machine-timed music of one tempo has one entry.")
    tempo: float | None = Field(None, description="The prevailing BPM, fitted over the beats.", examples=[123.9])
    tempo_confidence: Probability | None = Field(None, description="That it is within 4%, and not half or double.")
    beats_per_bar: int | None = Field(None, description="3 or 4, whichever prevails.", examples=[4])
    beats_per_bar_confidence: Probability | None = None
    key: str | None = Field(None, description="Tonic and mode, as in `F# minor` or `Bb major`.", examples=["A minor"])
    camelot: str | None = Field(None, description="The key's place on the Camelot wheel.", examples=["8A"])
    key_confidence: Probability | None = Field(None, description="That both tonic and mode are right.")
    loudness: float | None = Field(None, description="Integrated LUFS of the original channels.", examples=[-9.1])
    reason: Reason | None = Field(None, description="Why tempo is null or, if it is not, why key is.")
    model: ModelRef = Field(description="Of the sections.")
    rhythm_model: ModelRef = Field(description="Of the beats, tempo and key.")
