"""The liveness service's answers."""

from typing import Any, Literal

from pydantic import BaseModel, Field, computed_field

from tonearm_shared.contract.common import ModelRef, Reason

TITLE_LIVE = "Whether the title or album says live. Null without a title."
OUTLIER = "Whether the prediction and the title confidently disagree. Null without a title."


class CrowdSpan(BaseModel):
    start: float = Field(examples=[201.5])
    end: float = Field(examples=[215.3])


class LivenessResult(BaseModel):
    live: bool | None = Field(description="Null where the sound does not settle it.", examples=[True])
    probability: float | None = Field(
        description="From the sound alone, for a library in which one track in twenty is live.", examples=[0.93]
    )
    explanation: str | None = Field(
        None, description="A sentence for people on why `live` is what it is.", examples=["An audience is heard."]
    )
    title_live: bool | None = Field(description=TITLE_LIVE, examples=[False])
    outlier: bool | None = Field(description=OUTLIER, examples=[True])
    crowd: list[CrowdSpan] = Field(description="Where an audience is heard, in seconds.")
    reason: Reason | None = Field(description="Why `live` is null.", examples=[None])
    model: ModelRef

    @computed_field(examples=[True])  # type: ignore[prop-decorator]
    @property
    def likely_live(self) -> bool | None:
        """The flag to filter on: true if the sound, the title or the album says live.

        False if the sound says studio, or if it is uncertain and the title is an ordinary one. Otherwise null.
        """
        if self.live or self.title_live:
            return True
        return self.live if self.probability is None or self.title_live is None else False


class TrackLiveness(BaseModel):
    id: str | int | None
    name: str | None
    title_live: bool | None = Field(description=TITLE_LIVE)
    live_probability: float | None = Field(
        description="From `basis` alone, for a library in which one track in twenty is live."
    )
    outlier: bool | None = Field(description=OUTLIER)
    quartile_outlier: bool | None = Field(
        description="A live title in the lowest quartile of `liveness`, or any other in the highest."
    )
    quartile_outlier_probability: float | None = Field(description="The published model of that rule.")
    reason: Reason | None = Field(
        description="`no_metadata` if the row has too few features, and `uncertain` if it has only estimates of them."
    )
    basis: Literal["features", "sound"] | None = Field(
        None, description="`sound` where the row is one of `tonearm analyze`, which has listened for a crowd."
    )
    other_columns: dict[str, Any] | None = Field(None, description="With `keep_columns`: the rest of the row.")


class LivenessOutliers(BaseModel):
    tracks: list[TrackLiveness]
    model: ModelRef
