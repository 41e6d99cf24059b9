"""Section annotations: `.lab` files, and SALAMI's text files."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.problems import InvalidInput

SALAMI_FILES = ("parsed/textfile1_uppercase.txt", "parsed/textfile2_uppercase.txt", "textfile1.txt", "textfile2.txt")
LAB_LINE = re.compile(r"([\d.]+)\s+([\d.]+)\s+(\S.*)")
SALAMI_LINE = re.compile(r"([\d.]+)\s+(\S.*)")
SALAMI_SECTION = re.compile(r"[A-Z]{1,2}'*|(?i:silence|end)")  # a raw file mixes in phrases and functions
FUNCTION_WORDS = {
    "intro": "intro",
    "verse": "verse",
    "pre-chorus": "verse",
    "chorus": "chorus",
    "post-chorus": "chorus",
    "inst": "instrumental",
    "instrumental": "instrumental",
    "solo": "instrumental",
    "interlude": "instrumental",
    "ending": "outro",
    "outro": "outro",
}
RWC_INTERLUDE = re.compile(r"bridge [A-D]")  # which is mostly instrumental, and not a sung bridge


@dataclass(frozen=True)
class Annotation:
    edges: Floats  # seconds; one more than there are labels
    labels: list[str]

    @property
    def intervals(self) -> Floats:
        return np.column_stack([self.edges[:-1], self.edges[1:]])

    def label_at(self, seconds: Floats) -> list[str]:
        return [self.labels[i] for i in np.searchsorted(self.edges[1:-1], seconds, side="right")]


def _lines(path: Path, pattern: re.Pattern[str], shape: str) -> list[tuple[str, ...]]:
    rows = []
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        if match := pattern.fullmatch(line.strip()):
            rows.append(match.groups())
        elif line.strip():
            raise InvalidInput(f"Line {number} of {path} is not `{shape}`, with times in seconds.")
    return rows


def _tiled(path: Path, times: list[str], labels: list[str]) -> Annotation:
    """Each section runs to the next one's start, and the first from 0. Those of no length are dropped."""
    try:
        edges = np.array(times, float)
    except ValueError as error:
        raise InvalidInput(f"{path} has a time that is not a number: {error}.") from error
    lengths = np.diff(edges)
    if (lengths < 0).any() or not lengths.any():
        raise InvalidInput(f"{path} must hold at least one section, in order of time.")
    kept = np.flatnonzero(lengths)
    return Annotation(np.append(0, edges[kept + 1]), [labels[i] for i in kept])


def read_lab(path: Path) -> Annotation:
    rows = _lines(path, LAB_LINE, "start end label")
    return _tiled(path, [row[0] for row in rows] + [row[1] for row in rows[-1:]], [row[2] for row in rows])


def read_salami(path: Path) -> Annotation:
    """The large-scale level, where capital letters name the sections and the last line marks the end."""
    times, labels = [], []
    for time, names in _lines(path, SALAMI_LINE, "time label"):
        if letters := [name for name in re.split(r"\s*,\s*", names) if SALAMI_SECTION.fullmatch(name)]:
            times.append(time)
            labels.append(letters[0].rstrip("'"))
    return _tiled(path, times, labels)


def function_of(label: str) -> str | None:
    """The function that a label names by its first word, if it is one that the service gives."""
    return "instrumental" if RWC_INTERLUDE.fullmatch(label) else FUNCTION_WORDS.get(label.split()[0].lower())
