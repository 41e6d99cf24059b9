"""The 24 major and minor keys, with one spelling for answers, tags and exports."""

import re
from typing import Literal, NamedTuple

Mode = Literal["major", "minor"]

SEMITONES = 12
FIFTH_SEMITONES = 7
RELATIVE_MAJOR_SEMITONES = 3
C_MAJOR_HOUR = 8
TONICS: dict[Mode, tuple[str, ...]] = {
    "major": ("C", "Db", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"),
    "minor": ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "G#", "A", "Bb", "B"),
}
ACCIDENTALS = str.maketrans("♯♭", "#b")
KEY_NAME = re.compile(r"([a-g])([#b]?) ?(?:(m|min|minor)|maj|major)?")


class Key(NamedTuple):
    pitch_class: int  # of the tonic, with C at 0
    mode: Mode

    @classmethod
    def parse(cls, text: str) -> "Key":
        """From any of `name`, `short` and `camelot`, in either case. Other programs write `Abm` for `G#m`."""
        spelt = text.strip().lower().translate(ACCIDENTALS)
        if found := KEY_NAME.fullmatch(spelt):
            pitch_class = TONICS["major"].index(found[1].upper()) + found[2].count("#") - found[2].count("b")
            return cls(pitch_class % SEMITONES, "minor" if found[3] else "major")
        for key in KEYS:
            if spelt.removeprefix("0") == key.camelot.lower():
                return key
        raise ValueError(f"{text!r} is not a key. Write it as in 'F# minor', 'F#m' or '11A'.")

    @property
    def tonic(self) -> str:
        return TONICS[self.mode][self.pitch_class]

    @property
    def name(self) -> str:
        """`F# minor`, as answers have it."""
        return f"{self.tonic} {self.mode}"

    @property
    def short(self) -> str:
        """`F#m`, as tags and DJ programs have it."""
        return self.tonic + ("m" if self.mode == "minor" else "")

    @property
    def hour(self) -> int:
        """From 1 to 12 on the Camelot wheel, where each hour is a fifth and relative keys share one."""
        major_tonic = self.pitch_class + (RELATIVE_MAJOR_SEMITONES if self.mode == "minor" else 0)
        return (FIFTH_SEMITONES * major_tonic + C_MAJOR_HOUR - 1) % SEMITONES + 1

    @property
    def camelot(self) -> str:
        """`11A`."""
        return f"{self.hour}{'A' if self.mode == 'minor' else 'B'}"

    def compatible(self) -> tuple["Key", ...]:
        """The keys that mix with it: itself, a fifth up, a fifth down, and its relative key."""
        up, down = (Key((self.pitch_class + way * FIFTH_SEMITONES) % SEMITONES, self.mode) for way in (1, -1))
        relative = next(key for key in KEYS if key.hour == self.hour and key != self)
        return self, up, down, relative


KEYS = tuple(Key(pitch_class, mode) for mode in TONICS for pitch_class in range(SEMITONES))
"""The major keys from C upwards, then the minor ones."""
