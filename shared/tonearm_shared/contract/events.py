"""The segments service's answer `events`, which is made only on request."""

from pydantic import BaseModel, Field


class SoundEvent(BaseModel):
    """The sound from one onset to the next, such as a note or a drum hit. Levels are dB of the mono mix, from -60."""

    start: float = Field(description="Seconds.")
    confidence: float = Field(description="How sharp its onset is, from 0 to 1.")
    loudness_start: float
    loudness_max: float
    loudness_max_time: float = Field(description="Seconds after `start`.")
    pitches: list[float] = Field(description="The twelve pitch classes from C, with the strongest at 1.")
    timbre: list[float] = Field(description="The mean level plus 60, then eleven cepstral values, brightness first.")


class SoundEvents(BaseModel):
    items: list[SoundEvent] = Field([], description="They tile 0 to the duration.")
    loudness_end: float = Field(-60, description="Of the last.")
