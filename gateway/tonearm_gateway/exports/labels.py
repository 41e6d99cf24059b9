"""Tab-separated intervals: `.lab` as mir_eval and Sonic Visualiser read it, and Audacity's label track."""

from collections.abc import Iterable

from tonearm_gateway.schemas import Analysis

Label = tuple[float, float, str]


def lines(labels: Iterable[Label]) -> str:
    return "".join(f"{start:.6f}\t{end:.6f}\t{text}\n" for start, end, text in labels)


def sections(analysis: Analysis) -> list[Label]:
    return [(part["start"], part["end"], part["label"]) for part in (analysis.segments or {})["sections"]]


def lab(analysis: Analysis) -> str:
    return lines(sections(analysis))


def audacity(analysis: Analysis) -> str:
    """Sections as region labels, and bar numbers as point labels, whose start and end are equal."""
    bars = [(time, time, str(bar)) for bar, time in enumerate((analysis.segments or {})["downbeats"], 1)]
    return lines(sorted(sections(analysis) + bars, key=lambda label: label[0]))
