"""What the library service finds in a recording. Its routes' schemas are in `tracks`."""

from pydantic import BaseModel, Field

from tonearm_shared.contract.common import ModelRef


class Signature(BaseModel):
    """Evidence for telling copies of a recording from other performances. Empty for silence and very short sounds."""

    seconds: float = Field(0, ge=0, description="From the first sound to the last.")
    sketch: str = Field("", pattern="^([0-9a-f]{64})?$", description="256 bits for the whole, to find candidates.")
    words: str = Field("", pattern="^([0-9a-f]{4})*$", description="16 bits for each step in time, in hexadecimal.")
    model: ModelRef
