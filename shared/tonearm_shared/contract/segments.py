"""The answer of /v1/segments."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from tonearm_shared.contract.common import ModelRef, Reason

Function = Literal["intro", "verse", "chorus", "instrumental", "outro"]
Probability = Annotated[float, Field(ge=0, le=1)]


class Section(BaseModel):
    start: float = Field(examples=[14.2])
    end: float = Field(examples=[29.7])
    label: str = Field(description="Shared by sections that sound alike: A to Z, then AA and on.", examples=["B"])
    confidence: Probability = Field(description="That a section starts within four beats of `start`.", examples=[0.9])
    function: Function | None = Field(None, description="Its part in a pop song's form, where that is clear.")
    function_confidence: Probability | None = None
    tempo: float | None = Field(None, description="BPM; null where the section has no beat.", examples=[123.9])
    tempo_confidence: Probability | None = None
    key: str | None = Field(None, examples=["A minor"])
    camelot: str | None = Field(None, examples=["8A"])
    key_confidence: Probability | None = None
    loudness: float | None = Field(None, description="Integrated LUFS; null where silent.", examples=[-8.4])


class SegmentsResult(BaseModel):
    sections: list[Section] = Field(description="They tile 0 to the duration.")
    beats: list[float] = Field([], description="Seconds.", examples=[[0.48, 0.97, 1.45, 1.94, 2.42]])
    downbeats: list[float] = Field([], description="The beats that start a bar.", examples=[[0.48, 2.42]])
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
