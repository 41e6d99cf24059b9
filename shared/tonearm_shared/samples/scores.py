"""The samples' arrangements. A note is `NAME:BEATS` (one beat if no length is given), `+` joins a chord, `-` rests."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Part:
    program: int | None  # General MIDI, counted from 0; None is the drum kit
    notes: str
    velocity: int = 90
    transpose: int = 0


PIANO, GUITAR, OVERDRIVE, BASS, VIOLIN, CELLO, PIZZICATO = 0, 27, 29, 33, 40, 42, 45
HARP, TIMPANI, STRINGS, TROMBONE, HORN, OBOE, BASSOON, FLUTE = 46, 47, 48, 57, 60, 68, 70, 73
TRIADS = {"D": "D4+F#4+A4", "A": "C#4+E4+A4", "G": "D4+G4+B4"}


def each(names: str, beats: float) -> str:
    return " ".join(f"{name}:{beats}" for name in names.split()) + " "


ODE_OPENING = "F#4 F#4 G4 A4 A4 G4 F#4 E4 D4 D4 E4 F#4 "
ODE_CLOSE = ODE_OPENING + "E4:1.5 D4:.5 D4:2 "
ODE = (
    f"{ODE_OPENING} F#4:1.5 E4:.5 E4:2 {ODE_CLOSE}"
    f"E4 E4 F#4 D4 E4 F#4:.5 G4:.5 F#4 D4 E4 F#4:.5 G4:.5 F#4 E4 D4 E4 A3:2 {ODE_CLOSE}"
)
ODE_ROOTS = "DDAADDDA" + "DDGADDAD" + "ADADAADA" + "DDGADDAD"  # two to the bar
ODE_CHORDS = each(" ".join(TRIADS[root] for root in ODE_ROOTS), 2)
ODE_BASS = each(" ".join(f"{root}2 {root}2" for root in ODE_ROOTS), 1)
ROCK_BAR = each("C2+F#2 F#2 D2+F#2 F#2 C2+F#2 C2+F#2 D2+F#2 F#2", 0.5)

KING_RISE = each("B2 C#3 D3 E3 F#3 D3", 0.5) + "F#3 " + "F3:.5 C#3:.5 F3 E3:.5 C3:.5 E3 "
KING = KING_RISE + each("B2 C#3 D3 E3 F#3 D3 F#3 B3 A3 F#3 D3 F#3", 0.5) + "A3:2 "
KING_BASS = "B1 F#2 " * 6 + "D2 A2 " * 2

DANUBE_PHRASES = (  # the rising call, the answering pair, and the harmony of each four bars
    ("D4 F#4 A4 A4:2", "A5", "F#5", "D"),
    ("D4 F#4 A4 A4:2", "A5", "G5", "A"),
    ("C#4 E4 B4 B4:2", "B5", "G5", "A"),
    ("C#4 E4 B4 B4:2", "B5", "F#5", "D"),
    ("D4 F#4 A4 D5:2", "D6", "A5", "D"),
    ("D4 F#4 A4 D5:2", "D6", "B5", "G"),
)
DANUBE = (
    "".join(f"{call} {high} {high}:2 {low} {low}:2 {call.split()[0]} " for call, high, low, _ in DANUBE_PHRASES)
    + "E4 G4 B4 B4:4 G#4 A4 F#5:4 D5 F#4 F#4:2 E4 B4:2 A4 D4:1.5 D4:.5 D4 "
)
DANUBE_ROOTS = "D" + "".join(root * 4 for *_, root in DANUBE_PHRASES) + "AADDGAD"
DANUBE_BASS = "".join(f"{root}2 -:2 " for root in DANUBE_ROOTS)
DANUBE_CHORDS = "".join(f"- {TRIADS[root]} {TRIADS[root]} " for root in DANUBE_ROOTS)

CANON_BASS = "D3 A2 B2 F#2 G2 D2 G2 A2 "
CANON_LINES = (
    "F#5 E5 D5 C#5 B4 A4 B4 C#5 ",
    "D5 C#5 B4 A4 G4 F#4 G4 E4 ",
    each("D4 F#4 A4 G4 F#4 D4 F#4 E4 D4 B3 D4 A4 G4 B4 A4 G4", 0.5),
    each("F#4 D4 E4 C#5 D5 F#5 A5 A4 B4 G4 A4 F#4 D4 D5 D5 C#5", 0.5),
    "A5:.5 F#5:.25 G5:.25 A5:.5 F#5:.25 G5:.25 "
    + each("A5 A4 B4 C#5 D5 E5 F#5 G5", 0.25)
    + "F#5:.5 D5:.25 E5:.25 F#5:.5 F#4:.25 G4:.25 "
    + each("A4 B4 A4 G4 A4 F#4 G4 A4", 0.25),
)
CANON_CHORDS = "D3+F#3+A3 C#3+E3+A3 D3+F#3+B3 C#3+F#3+A3 D3+G3+B3 D3+F#3+A3 D3+G3+B3 C#3+E3+A3 "
CANON_BARS = each("D2+D3+F#3+A3 G1+G2+D3+B3", 4)

SCORES = {
    "ode-to-joy": [
        Part(PIANO, ODE, 100, 12),
        Part(PIANO, ODE_CHORDS, 60, -12),
        Part(OVERDRIVE, "-:64 " + ODE, 105),
        Part(GUITAR, "-:64 " + ODE_CHORDS, 75),
        Part(BASS, ODE_BASS * 2, 95),
        Part(None, "C2+F#2 C#2+F#2 " * 32, 65),
        Part(None, "-:64 " + ROCK_BAR * 16, 110),
    ],
    "mountain-king": [
        Part(BASSOON, KING * 2, 95),
        Part(PIZZICATO, KING * 6, 100, 12),
        Part(PIZZICATO, KING_BASS * 6, 110),
        Part(OBOE, "-:32 " + KING * 4, 90, 24),
        Part(TROMBONE, "-:64 " + KING * 2, 110),
        Part(TIMPANI, "-:64 " + KING_BASS * 2, 105, 12),
    ],
    "blue-danube": [
        Part(HORN, DANUBE, 100),
        Part(STRINGS, "-:96 " + DANUBE, 110),
        Part(FLUTE, "-:96 " + DANUBE, 85, 12),
        Part(PIZZICATO, DANUBE_BASS * 2, 120),
        Part(PIANO, DANUBE_CHORDS * 2, 60),
    ],
    "canon": [
        Part(CELLO, CANON_BASS * 6, 80),
        Part(HARP, CANON_CHORDS * 6, 70),
        Part(VIOLIN, "-:8 " + "".join(CANON_LINES), 95),
        Part(VIOLIN, "-:16 " + "".join(CANON_LINES[:4]), 80),
        Part(FLUTE, "-:24 " + "".join(CANON_LINES[:3]), 75),
        Part(PIANO, CANON_BARS * 6, 95),
    ],
}
