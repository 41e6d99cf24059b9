"""SMPTE timecode (ST 12), drop-frame included, and the plain clock of subtitles."""

import re
from dataclasses import dataclass
from typing import Self

TIMECODE = r"^([01]?[0-9]|2[0-3])[:;.]([0-5][0-9])[:;.]([0-5][0-9])([:;.,])([0-9]{2,3})$"
DEFAULT_FRAME_RATE = 25.0  # for a file with no picture
MAX_FRAME_RATE = 1000
NTSC = 1000 / 1001
NTSC_TOLERANCE = 2e-4  # admits 23.98 for 24000/1001
DAY_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Timebase:
    rate: float  # frames a second, by the clock
    drops: int = 0  # the frame numbers that are skipped at each minute but the tenth
    first_frame: int = 0

    @classmethod
    def of(cls, start: str | None, frame_rate: float | None) -> Self:
        """A start with `;` is drop-frame, and so is 29.97 or 59.94 with no start."""
        found = re.match(TIMECODE, start or "")
        says_drop = found is not None and found[4] != ":"
        given = frame_rate or (30 * NTSC if says_drop else DEFAULT_FRAME_RATE)
        whole = max(1, round(given))
        # Any other rate, such as a phone's average, is counted at the whole one, so that timecode keeps to the clock.
        is_ntsc = abs(given / (whole * NTSC) - 1) < NTSC_TOLERANCE or (says_drop and whole % 30 == 0)
        drops = whole // 15 if is_ntsc and whole % 30 == 0 and (says_drop or not found) else 0
        hours, minutes, seconds, frames = map(int, found.group(1, 2, 3, 5)) if found else (0, 0, 0, 0)
        minutes += 60 * hours
        first = (60 * minutes + seconds) * whole + frames - drops * (minutes - minutes // 10)
        return cls(whole * NTSC if is_ntsc else whole, drops, first)

    @property
    def name(self) -> str:
        return f"{round(self.rate, 3):g} fps" + (" drop-frame" if self.drops else "")

    def frame_at(self, seconds: float) -> int:
        return self.first_frame + round(max(seconds, 0) * self.rate)

    def label(self, frame: int) -> str:
        whole = round(self.rate)
        minute = 60 * whole - self.drops
        tens, rest = divmod(frame, 10 * minute + self.drops)
        frame += self.drops * (9 * tens + max(0, rest - self.drops) // minute)
        seconds, frames = divmod(frame, whole)
        return f"{_hms(seconds % DAY_SECONDS)}{';' if self.drops else ':'}{frames:02}"


def clock_time(seconds: float, mark: str = ".") -> str:
    """As `00:05:12.400`."""
    whole, milliseconds = divmod(round(max(seconds, 0) * 1000), 1000)
    return f"{_hms(whole)}{mark}{milliseconds:03}"


def _hms(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
