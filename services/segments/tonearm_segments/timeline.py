"""The music's sections, laid back among the recording's silences."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from tonearm_segments.analysis import Fields
from tonearm_segments.spectra.sounding import Sounding
from tonearm_segments.structure.form import Form
from tonearm_segments.structure.labels import letter
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.segments import Section
from tonearm_shared.music.silence import MIN_GAP_SECONDS

SAME_BOUNDARY_SECONDS = 3.0  # a boundary this near a silence is that silence


def loudness(recording: Recording, start: float, end: float) -> float | None:
    lufs = recording.loudness(start, end)
    return None if lufs is None else round(lufs, 2)


def one_section(music: Sounding) -> Form:
    return Form(np.array([0, music.duration]), np.ones(1), [0], [None])


def sections(music: Sounding, form: Form, measure: Callable[[float, float], Fields]) -> list[Section]:
    """They tile the recording. `measure` gives the tempo and key between two of the music's times."""
    found: list[tuple[float, Fields]] = []
    silence = {"label": letter(max(form.groups) + bool(music.length)), "confidence": 1}
    silence |= {"function": "silence", "function_confidence": 1}
    for (first, last), (start, _), before in zip(
        pairwise(music.joins), music.spans, [0, *music.spans[:, 1]], strict=False
    ):
        if start - before >= MIN_GAP_SECONDS:
            found.append((before, silence))
        inside = form.times[
            (form.times >= first + SAME_BOUNDARY_SECONDS) & (form.times <= last - SAME_BOUNDARY_SECONDS)
        ]
        for since, until in pairwise([first, *inside, last]):
            index = int(np.searchsorted(form.times[1:-1], (since + until) / 2))
            confidence = 1 if since == first else round(float(form.confidences[index]), 3)
            fields = measure(since, until) | {"label": letter(form.groups[index]), "confidence": confidence}
            if function := form.functions[index]:
                fields |= {"function": function[0], "function_confidence": round(function[1], 3)}
            found.append((since - first + start if found else 0, fields))
    ends_at = music.spans[-1, 1] if music.length else 0
    if not found or music.whole.duration - ends_at >= MIN_GAP_SECONDS:
        found.append((ends_at, silence))
    edges = pairwise([*np.round([start for start, _ in found], 3).tolist(), round(music.whole.duration, 3)])
    return [
        Section(start=start, end=end, loudness=loudness(music.whole, start, end), **fields)
        for (start, end), (_, fields) in zip(edges, found, strict=True)
        if end > start or len(found) == 1
    ]
