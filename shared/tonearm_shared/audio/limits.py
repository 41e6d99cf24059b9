"""Limits on decoded audio, checked before the work wherever a file allows it."""

from collections.abc import Callable
from contextlib import suppress

import av
from pydantic import BaseModel

from tonearm_shared.audio.container import audio_streams, open_media
from tonearm_shared.audio.parts import Part
from tonearm_shared.problems import NoAudio, NotMedia, TooLarge
from tonearm_shared.settings import Settings

MIN_SAMPLE_RATE = 1000
MAX_PACKET_SECONDS = 70  # more than any codec packs: a wrong timestamp, such as a negative trim that wrapped
SLACK_SECONDS = 1  # for the padding that encoders add to a recording of exactly the limit


class Limits(BaseModel):
    seconds: float
    channels: int
    sample_rate: int

    @classmethod
    def of(cls, settings: Settings, *, long: bool) -> "Limits":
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

    def check_packets(self, parts: list[Part], on_progress: Callable[[float], None]) -> int:
        """Add up the packets' lengths without decoding them, because headers can be wrong either way."""
        seconds, size = 0.0, 0
        for part in parts:
            # Decoding reports damage, and any later part that cannot be opened.
            damage = (av.FFmpegError, IndexError) + (() if part is parts[0] else (NotMedia, NoAudio))
            with suppress(*damage), open_media(part) as container:
                stream = audio_streams(container)[0]
                tick = float(stream.time_base or 0)
                for packet in container.demux(stream):
                    if 0 < (length := (packet.duration or 0) * tick) < MAX_PACKET_SECONDS:
                        seconds += length
                    size += packet.size
                    self.check_duration(seconds)
                    on_progress(0.0)  # reading through a film takes long enough to look like a hang
        return size
