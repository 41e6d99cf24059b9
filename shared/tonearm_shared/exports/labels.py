"""Tab-separated intervals: `.lab` as mir_eval and Sonic Visualiser read it, and Audacity's label track."""

from collections.abc import Iterable

from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.exports.notation import section_name

Label = tuple[float, float, str]


def lines(labels: Iterable[Label]) -> str:
    return "".join(f"{start:.6f}\t{end:.6f}\t{text}\n" for start, end, text in labels)


def lab(analysis: Analysis) -> str:
    assert analysis.segments
    return lines((part.start, part.end, part.label) for part in analysis.segments.sections)


def audacity(analysis: Analysis) -> str:
    """Sections as region labels, and bar numbers as point labels, whose start and end are equal."""
    segments = analysis.segments
    assert segments
    sections = [(part.start, part.end, section_name(part)) for part in segments.sections]
    bars = [(time, time, str(bar)) for bar, time in enumerate(segments.downbeats, 1)]
    return lines(sorted(sections + bars, key=lambda label: label[0]))
