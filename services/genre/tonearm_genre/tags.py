"""musicnn's tags, and how they show that a recording lies outside a model's classes."""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from tonearm_shared.dsp.arrays import Floats

TAGS = (
    *("rock", "pop", "alternative", "indie", "electronic", "female vocalists", "dance", "00s", "alternative rock"),
    *("jazz", "beautiful", "metal", "chillout", "male vocalists", "classic rock", "soul", "indie rock", "mellow"),
    *("electronica", "80s", "folk", "90s", "chill", "instrumental", "punk", "oldies", "blues", "hard rock"),
    *("ambient", "acoustic", "experimental", "female vocalist", "guitar", "hip-hop", "70s", "party", "country"),
    *("easy listening", "sexy", "catchy", "funk", "electro", "heavy metal", "progressive rock", "60s", "rnb"),
    *("indie pop", "sad", "house", "happy"),
)
STYLES = (
    *("rock", "pop", "indie", "electronic", "dance", "jazz", "metal", "soul", "folk", "punk", "oldies", "blues"),
    *("ambient", "hip-hop", "country", "funk", "rnb", "house"),
)
INSTRUMENTS = (
    *("voice", "male voice", "female voice", "choir", "opera", "classical", "strings", "violin", "cello", "flute"),
    *("piano", "harpsichord", "guitar", "drums", "synth"),
)
IN_PLACE_OF_CLASSICAL = ("jazz", "blues")
STYLE_INDICES = tuple(TAGS.index(style) for style in STYLES)
TAGS_SHOWN = 10
CLEAR_STYLE = 0.2  # a weaker tag says too little to name a style, or to doubt a class
CLEAR_INSTRUMENT = 0.15  # most music has a weaker trace of every instrument
CLEAR_VOICE = 0.25  # a violin or a flute reaches 0.15, and most songs pass 0.3
DOUBT_EXCESS = (0.03, 0.13)  # past a class's ceiling: where doubt begins, and where it is whole
MOST_DOUBT = 0.9  # short of 1, so that the classes keep their order


def strongest(strengths: Mapping[str, float]) -> dict[str, float]:
    return {tag: round(strengths[tag], 3) for tag in sorted(strengths, key=lambda tag: -strengths[tag])[:TAGS_SHOWN]}


def with_instruments(lastfm: Mapping[str, float], instruments: Floats, genres: Mapping[str, float]) -> dict[str, float]:
    """Both sets of tags. Last.fm's have none for classical music, and call it jazz or blues instead."""
    strengths = dict(lastfm)
    for tag, strength in zip(INSTRUMENTS, instruments.tolist(), strict=True):
        if strength >= (CLEAR_VOICE if tag.endswith("voice") else CLEAR_INSTRUMENT):
            strengths[tag] = max(strength, strengths.get(tag, 0))
    classical = max(strengths.get("classical", 0), genres.get("classical", 0))
    if classical > max(CLEAR_STYLE, *(genres.get(name, 0) for name in IN_PLACE_OF_CLASSICAL)):
        return {tag: strength for tag, strength in strengths.items() if tag not in IN_PLACE_OF_CLASSICAL}
    return strengths


def styles(tags: Floats) -> Floats:
    return tags.take(STYLE_INDICES, axis=-1)


def style(tags: Floats) -> str | None:
    strengths = styles(tags)
    return STYLES[strengths.argmax()] if strengths.max() >= CLEAR_STYLE else None


def is_class(style: str, classes: Iterable[str]) -> bool:
    return style.replace("-", "") in {re.sub(r"[\W_]", "", name.casefold()) for name in classes}


def doubt(tags: Floats, ceilings: dict[str, float]) -> float:
    """A probability that grows as the strongest style passes what the training clips of a class showed of it."""
    if (name := style(tags)) is None or name not in ceilings:
        return 0
    return float(np.interp(tags[TAGS.index(name)] - max(ceilings[name], CLEAR_STYLE), DOUBT_EXCESS, (0, MOST_DOUBT)))
