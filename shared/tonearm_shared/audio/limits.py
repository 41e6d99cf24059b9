"""Limits on decoded audio and its tags."""

from typing import TYPE_CHECKING

from pydantic import BaseModel

from tonearm_shared.problems import NoAudio, TooLarge

if TYPE_CHECKING:
    from tonearm_shared.settings import Settings

MIN_SAMPLE_RATE = 1000
MAX_TAG_CHARACTERS = 500
SLACK_SECONDS = 1  # for the padding that encoders add to a recording of exactly the limit


class Limits(BaseModel):
    seconds: float
    channels: int
    sample_rate: int

    @classmethod
    def of(cls, settings: "Settings", *, long: bool) -> "Limits":
        seconds = settings.job_max_seconds if long else settings.max_seconds
        return cls(seconds=seconds, channels=settings.max_channels, sample_rate=settings.max_sample_rate)

    def check_format(self, channels: int, sample_rate: int) -> None:
        if channels > self.channels:
            raise TooLarge(f"The audio has {channels} channels; the limit is {self.channels}.")
        if sample_rate > self.sample_rate:
            raise TooLarge(f"The audio's sample rate is {sample_rate} Hz; the limit is {self.sample_rate} Hz.")
        if sample_rate < MIN_SAMPLE_RATE:
            raise NoAudio(f"The audio's sample rate is {sample_rate} Hz; the least is {MIN_SAMPLE_RATE} Hz.")

    def check_duration(self, seconds: float) -> None:
        if seconds > self.seconds + SLACK_SECONDS:
            raise TooLarge(
                f"The audio is longer than the limit of {self.seconds / 60:g} minutes. "
                "Split it, or send it to /v1/jobs if it is within the limit for jobs."
            )


def clean_tag(text: str) -> str | None:
    return " ".join(text.replace("\0", " ").split())[:MAX_TAG_CHARACTERS] or None
