"""What each model's card says."""

from tonearm_segments.model import FORMAT, PUBLISHED, SECTIONS
from tonearm_shared.models.cards import Card

MADMOM_TERMS = "It runs on madmom's weights, which are CC BY-NC-SA 4.0 and are read from the installed package."
SECTION_LICENCE = (
    "That of the training data. The shipped model is non-commercial: it learns from recordings that are for research "
    "only, with the annotations of Isophonics, the McGill Billboard project and rhythm-game charts, and from "
    "RWC (CC BY-NC 4.0) with the AIST and SALAMI annotations."
)
LOCAL_DATA = " Its local network is copied from the shipped model: version 0.1.0 fitted it on 78 rendered RWC songs."


def sections_card(data: str, options: str, local_share: float) -> Card:
    return Card(
        name=SECTIONS,
        format=FORMAT,
        method="An ensemble of dilated convolutional networks over beat-synchronous novelty and lag features, in which "
        "each beat also reads its repeats, decoded with a prior on section length. Perceptrons give letters and "
        "functions, and tell dance music, whose drops and breakdowns are named by rule.",
        data=data + LOCAL_DATA * bool(local_share),
        licence=SECTION_LICENCE,
        limits="The shipped model knows the forms of pop songs, with sections of about eight bars. Sections under 3 s "
        "are never given. Drops and breakdowns are not checked against annotations.",
        command=f"tonearm train segments {options} --local-share {local_share:g}",
    )


def published_card(data: str, options: str) -> Card:
    return Card(
        name=PUBLISHED,
        method="The published method: a Keras CNN on 16 bars of beat-pooled log-mel spectrogram, and peak picking.",
        data=data,
        licence=SECTION_LICENCE,
        limits="A baseline for `tonearm evaluate segments`. It answers no request.",
        command=f"tonearm train segments {options} --published",
    )
