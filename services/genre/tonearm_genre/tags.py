"""musicnn's tags, and how they show that a recording lies outside a model's classes."""

import numpy as np

from tonearm_shared.spectra import Floats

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
STYLE_INDICES = tuple(TAGS.index(style) for style in STYLES)
TAGS_SHOWN = 10
CLEAR_STYLE = 0.2  # a weaker tag says too little to name a style, or to doubt a class
DOUBT_SPAN = 0.1  # how far past a class's ceiling a style must be to rule the class out


def strongest(tags: Floats) -> dict[str, float]:
    return {TAGS[index]: round(float(tags[index]), 3) for index in np.argsort(-tags)[:TAGS_SHOWN]}


def styles(tags: Floats) -> Floats:
    return tags.take(STYLE_INDICES, axis=-1)


def style(tags: Floats) -> str | None:
    strengths = styles(tags)
    return STYLES[strengths.argmax()] if strengths.max() >= CLEAR_STYLE else None


def doubt(tags: Floats, ceilings: dict[str, float]) -> float:
    """From 0 to 1: how far the strongest style passes what the training clips of a class showed of it."""
    if (name := style(tags)) is None:
        return 0
    excess = tags[TAGS.index(name)] - max(ceilings[name], CLEAR_STYLE)
    return float(np.clip(excess / DOUBT_SPAN, 0, 1))
