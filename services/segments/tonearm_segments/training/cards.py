"""What each model's card says."""

from tonearm_segments.model import PUBLISHED, SECTIONS
from tonearm_shared.models.cards import Card

MADMOM_TERMS = "It runs on madmom's weights, which are CC BY-NC-SA 4.0 and are read from the installed package."
SECTION_LICENCE = (
    "That of the training data. The shipped model is non-commercial: it learns from RWC (CC BY-NC 4.0) with the "
    f"AIST and SALAMI annotations. {MADMOM_TERMS}"
)


def sections_card(data: str, folder: str) -> Card:
    return Card(
        name=SECTIONS,
        method="A fully convolutional Keras network over beat-synchronous log-mel, novelty and lag features. Its "
        "scores are shared among repeats, blended with Foote's novelty and decoded with a prior on section length. "
        "Two smaller networks give letters and functions.",
        data=data,
        licence=SECTION_LICENCE,
        limits="The shipped model knows sections of about eight bars, from rendered pop songs. Sections under 3 s are "
        "never given, and a sung bridge is not among the functions.",
        command=f"tonearm train segments --data DATA/{folder}",
    )


def published_card(data: str, folder: str) -> Card:
    return Card(
        name=PUBLISHED,
        method="The published method: a Keras CNN on 16 bars of beat-pooled log-mel spectrogram, and peak picking.",
        data=data,
        licence=SECTION_LICENCE,
        limits="A baseline for `tonearm evaluate segments`. It answers no request.",
        command=f"tonearm train segments --data DATA/{folder} --published",
    )
