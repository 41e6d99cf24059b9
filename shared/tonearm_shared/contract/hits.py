"""The answer of `/v1/hits/rank`."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from tonearm_shared.contract.common import ModelRef, Reason


class Effect(BaseModel):
    feature: str = Field(description="In plain words, or the name of a column of your own chart.")
    effect: float = Field(description="Ranks against a typical release, so negative is better; log-odds for a flag.")


class RankedTrack(BaseModel):
    id: str | int | None = None
    title: str | None = None
    artist_name: str | None = None
    rank: float | None = Field(None, description="From 1 (best) to 10, or on the scale of your own chart.")
    low: float | None = Field(None, description="With `high`, an 80% interval.")
    high: float | None = None
    probability: float | None = Field(None, description="Takes the place of the rank for a chart of hit flags.")
    chart: str | None = Field(None, description="The model that answered for this row.")
    known_artist: bool = False
    reasons: list[Effect] = Field([], description="The largest first.")
    reason: Reason | None = Field(None, description="Why there is no answer: `no_metadata` or `out_of_market`.")
    matched_artists: list[str] = Field([], description="The parts of the credit whose history the chart has.")
    other_columns: dict[str, Any] | None = Field(None, description="With `keep_columns`: the rest of the row.")


def ranked_cells(track: dict[str, Any]) -> dict[str, Any]:
    """A `RankedTrack`'s dictionary as a row of a table, with reasons as in `artist history -1.53; genre -0.48`."""
    track["reasons"] = "; ".join(f"{each['feature']} {each['effect']:+.2f}" for each in track["reasons"])
    track["matched_artists"] = "; ".join(track["matched_artists"])
    return track


class Ranking(BaseModel):
    model_config = ConfigDict(
        json_schema_extra={
            "example": {
                "tracks": [
                    {
                        "id": "a1",
                        "title": "Mùa Hè Mới",
                        "artist_name": "Mỹ Tâm",
                        "rank": 3.22,
                        "low": 1.0,
                        "high": 5.83,
                        "probability": None,
                        "chart": "zalo",
                        "known_artist": True,
                        "reasons": [{"feature": "artist history", "effect": -1.53}],
                        "reason": None,
                        "matched_artists": ["Mỹ Tâm"],
                    }
                ],
                "model": {"name": "zalo", "version": "c4a1a5def284"},
            }
        }
    )

    tracks: list[RankedTrack]
    model: ModelRef = Field(description="The chart that was asked for, or those that rows were routed to, joined by +.")
