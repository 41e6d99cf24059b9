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
SHORTEST_SECONDS = 0.5  # what is left of a section that marked a silence
# The first that matches decides. RWC's "bridge A" is mostly an instrumental interlude, and not a sung bridge.
FUNCTION_PATTERNS = {
    "intro": r"(pre-)?intro",
    "outro": r"outro|ending|coda|fade",
    "instrumental": r"inst|solo|interlude|trans|break|bridge [a-d]$|.*(solo|instrumental)",
    "verse": r"verse|pre[- ]?(chorus|verse)",
    "chorus": r"(post-)?chorus|refrain",
    "bridge": r"bridge",
}


@dataclass(frozen=True)
class Annotation:
    edges: Floats  # seconds; one more than there are labels
    labels: list[str]  # sections that are alike share one
    names: list[str] | None = None  # what the annotator wrote, where that says more than the label
    choruses_only: bool = False  # then the rest, labelled "", may hold any other sections

    @property
    def intervals(self) -> Floats:
        return np.column_stack([self.edges[:-1], self.edges[1:]])

    def label_at(self, seconds: Floats) -> list[str]:
        return [self.labels[i] for i in np.searchsorted(self.edges[1:-1], seconds, side="right")]

    def within(self, spans: Floats) -> "Annotation":
        """On the timeline of these (spans, 2) joined, without the sections that lay between them."""
        joins = np.append(0, np.cumsum(np.diff(spans)))
        edges = np.interp(self.edges, spans.ravel(), joins.repeat(2)[1:-1])
        kept = np.flatnonzero(np.diff(edges) >= min(SHORTEST_SECONDS, np.diff(edges).max()))
        labels, names = ([texts[index] for index in kept] for texts in (self.labels, self.names or self.labels))
        return Annotation(np.append(0, edges[kept + 1]), labels, names, self.choruses_only)

    def function_at(self, seconds: Floats) -> list[str]:
        """An empty string where there is none."""
        return Annotation(self.edges, [function_of(name) or "" for name in self.names or self.labels]).label_at(seconds)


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


def function_of(name: str) -> str | None:
    """The function that a section's name gives, if it is one that the network learns."""
    return next((function for function, words in FUNCTION_PATTERNS.items() if re.match(words, name.lower())), None)
