"""The formats, by name."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.contract.registry import ANALYSES, ON_REQUEST
from tonearm_shared.exports.audio_features import audio_features
from tonearm_shared.exports.jams import jams
from tonearm_shared.exports.labels import audacity, lab
from tonearm_shared.exports.rekordbox import rekordbox_collection
from tonearm_shared.exports.spotify import spotify
from tonearm_shared.exports.traktor import traktor_collection
from tonearm_shared.problems import InvalidInput, Unavailable

FormatName = Literal["jams", "lab", "audacity", "rekordbox", "traktor", "spotify", "audio-features"]
MEASURED = ("features", "segments", "liveness")  # what Spotify's audio features are made from


@dataclass(frozen=True)
class Format:
    suffix: str
    media_type: str
    write: Callable[[Analysis, str], str]  # of an analysis and its file's location
    answers: tuple[str, ...] = ("segments",)  # those that it can hold
    needs: tuple[str, ...] = ("segments",)  # those without which it would mislead


FORMATS: dict[FormatName, Format] = {
    "jams": Format(".jams", "application/x-jams+json", lambda a, _: jams(a), ANALYSES, needs=()),
    "lab": Format(".lab", "text/plain", lambda a, _: lab(a)),
    "audacity": Format(".txt", "text/plain", lambda a, _: audacity(a)),
    "rekordbox": Format(
        ".xml", "application/xml", lambda a, at: rekordbox_collection([(at, a)]), ("segments", "genre")
    ),
    "traktor": Format(
        ".nml", "application/x-nml+xml", lambda a, at: traktor_collection([(at, a)]), ("segments", "genre")
    ),
    "spotify": Format(".json", "application/x-audio-analysis+json", lambda a, _: spotify(a), ("segments", "events")),
    "audio-features": Format(
        ".json",
        "application/x-audio-features+json",
        lambda a, _: json.dumps(audio_features(a)) + "\n",
        MEASURED,
        MEASURED,
    ),
}
# These also hold many tracks in one document: of (path, analysis) pairs, and optionally the playlist's name.
COLLECTIONS = {"rekordbox": rekordbox_collection, "traktor": traktor_collection}


def asked_for(name: FormatName, included: list[str]) -> list[str]:
    """Those of `included` that the format can hold, with any that are made only for it."""
    return [answer for answer in FORMATS[name].answers if answer in included or answer in ON_REQUEST]


def check_included(name: FormatName, answers: list[str]) -> None:
    if missing := [answer for answer in FORMATS[name].needs if answer not in answers]:
        raise InvalidInput(f"The {name} format is made from `{missing[0]}`, so `include` must name it.")


def export(analysis: Analysis, name: FormatName, location: str) -> str:
    """The file's text, to be saved as UTF-8. `location` is the audio's absolute path, which DJ programs need."""
    # An empty file would pass for music without sections.
    if failed := [answer for answer in FORMATS[name].needs if answer in analysis.errors]:
        raise Unavailable(analysis.errors[failed[0]].detail)
    check_included(name, [answer for answer in ANALYSES if getattr(analysis, answer) is not None])
    return FORMATS[name].write(analysis, location)
