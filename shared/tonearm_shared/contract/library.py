"""What the library service finds in a recording. Its routes' schemas are in `tracks`."""

from typing import Self

from pydantic import BaseModel, Field, model_validator

from tonearm_shared.contract.common import ModelRef

WORDS = "^([0-9a-f]{4})*$"


class Signature(BaseModel):
    """Evidence for telling copies of a recording from other performances. Empty for silence and very short sounds."""

    seconds: float = Field(0, ge=0, description="From the first sound to the last.")
    sketch: str = Field("", pattern="^([0-9a-f]{64})?$", description="256 bits for the whole, to find candidates.")
    words: str = Field("", pattern=WORDS, description="16 bits for each step in time, in hexadecimal.")
    firm: str = Field("", pattern=WORDS, description="As `words`: which of its bits a codec would hardly flip.")
    model: ModelRef

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if len(self.firm) != len(self.words):
            raise ValueError("`firm` and `words` differ in length")
        return self
