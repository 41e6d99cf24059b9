"""Keys, section names and bar positions, which each format spells in its own way."""

from bisect import bisect_left
from typing import NamedTuple

from tonearm_shared.contract.segments import Section, SegmentsResult

NATURALS = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
SEMITONES = 12
SAME_BEAT_SECONDS = 0.01


class Key(NamedTuple):
    tonic: str
    mode: str

    @classmethod
    def parse(cls, name: str) -> "Key":
        """From a name such as `F# minor`."""
        return cls(*name.split())

    @property
    def pitch_class(self) -> int:
        return (NATURALS[self.tonic[0]] + self.tonic.count("#") - self.tonic.count("b")) % SEMITONES


def section_name(section: Section) -> str:
    """For people to read: the letter, with the part in the song's form where that is known."""
    return " ".join(filter(None, [section.label, section.function]))


def bar_positions(segments: SegmentsResult) -> list[int] | None:
    """Each beat's number in its bar, from 1, or None without bars. A pickup counts back from the first downbeat."""
    beats, per_bar = segments.beats, segments.beats_per_bar
    firsts = {bisect_left(beats, downbeat - SAME_BEAT_SECONDS) for downbeat in segments.downbeats}
    if not (firsts and per_bar):
        return None
    positions, first = [], min(firsts)
    for index in range(len(beats)):
        first = index if index in firsts else first
        positions.append((index - first) % per_bar + 1)
    return positions
