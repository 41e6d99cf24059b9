"""What a table should hold."""

from dataclasses import dataclass
from typing import Literal

SECONDS_PER_UNIT = {
    **dict.fromkeys(("ms", "milliseconds"), 0.001),
    **dict.fromkeys(("s", "sec", "secs", "seconds"), 1.0),
    **dict.fromkeys(("min", "mins", "minutes"), 60.0),
}


@dataclass(frozen=True)
class Column:
    """One column of a table. An empty cell, or any cell of an absent column, reads as None."""

    name: str
    kind: Literal["text", "id", "number", "integer", "date"] = "text"
    """An `id` is text that stays a number if JSON sent a whole one. Dates are naive datetimes."""
    required: bool = False
    """The table must have this column."""
    aliases: tuple[str, ...] = ()
    """Other names, best first. Case, spaces and punctuation never matter."""
    minimum: float | None = None
    maximum: float | None = None
    unit: str = ""
    """May follow a number or the column's name. `s` and `ms` also take other units of time."""
    max_length: int = 2000
    description: str = ""
    only_with: str = ""
    """Read only if the header also has this name, which shows what the column means."""
    echoed: bool = False
    """The answer repeats this column, so it is not among the user's other columns."""
