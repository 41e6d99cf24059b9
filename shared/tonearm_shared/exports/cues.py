"""A DJ's cue points: one for each section, and a hot cue for those that a DJ jumps to."""

from typing import NamedTuple

from tonearm_shared.contract.segments import Section, SegmentsResult
from tonearm_shared.exports.notation import section_name

HOT_CUES = 8
SNAP_SECONDS = 1.5  # a section that starts with a pickup is cued on the bar
WORTH = {"drop": 3.0, "chorus": 2.5, "breakdown": 2.5, "outro": 2.5, "bridge": 2.0}  # any other function is worth 1
SPREAD_WORTH = 8.0  # of lying the whole track's length from the nearest hot cue


class Cue(NamedTuple):
    start: float
    name: str
    pad: int | None  # 0 is hot cue A


def worth(sections: list[Section], index: int) -> float:
    """More for a sure boundary and for a part that is heard for the first time, and less where a part just goes on."""
    section = sections[index]
    is_new = all(earlier.label != section.label for earlier in sections[:index])
    goes_on = section_name(sections[index - 1]) == section_name(section)
    return WORTH.get(section.function or "", 1) * (0.3 if goes_on else 1) + is_new + section.confidence


def cues(segments: SegmentsResult) -> list[Cue]:
    """In order of time. Hot cue A is the first downbeat, and the last is the last section."""
    sections = [section for section in segments.sections if section.function != "silence"]
    if not sections:
        return []
    first = segments.downbeats[0] if segments.downbeats else sections[0].start
    starts = {
        max(index for index, section in enumerate(sections) if not index or section.start < first + SNAP_SECONDS): first
    }
    for index in range(min(starts) + 1, len(sections)):
        start = sections[index].start
        bar = min(segments.downbeats, key=lambda time: abs(time - start), default=start)
        starts[index] = bar if abs(bar - start) < SNAP_SECONDS else start
    hot = {min(starts), max(starts)}

    def merit(index: int) -> float:
        distance = min(abs(starts[index] - starts[other]) for other in hot) / sections[-1].end
        return worth(sections, index) + SPREAD_WORTH * distance

    while len(hot) < min(HOT_CUES, len(starts)):
        hot.add(max(sorted(starts.keys() - hot), key=merit))
    pads = {index: pad for pad, index in enumerate(sorted(hot))}
    return [
        Cue(starts.get(index, part.start), section_name(part), pads.get(index)) for index, part in enumerate(sections)
    ]
