"""From a probability to live, studio or no answer, and why."""

from typing import NamedTuple

LIVE_SHARE = 0.05  # of the library that probabilities are calibrated for


class Thresholds(NamedTuple):
    studio: float  # below the share: the evidence must point to a studio, not merely be absent
    live: float


USUAL = Thresholds(0.035, 0.5)
# From sources left out of training, 1.5% of studio tracks are called live, and under 10% of concerts studio.
BY_SOUND = Thresholds(0.02, 0.35)


def is_live(probability: float, thresholds: Thresholds = USUAL, *, crowd: bool = False) -> bool | None:
    """A `crowd` that is too doubtful for one verdict still rules out the other."""
    if probability >= thresholds.live:
        return True
    return False if probability <= thresholds.studio and not crowd else None


def is_outlier(live: bool | None, title_live: bool | None) -> bool | None:
    """Whether a verdict contradicts the title. None without a title."""
    return None if title_live is None else live is not None and live != title_live


def explain(live: bool | None, probability: float, *, crowd: bool, ends: bool) -> str:
    """One sentence on a verdict from sound. `ends` is whether the recording dies away, and is not cut off."""
    if live:
        return "An audience is heard." if crowd else "No audience stands out, but it sounds clearly like a stage."
    if crowd:
        return "Something like a crowd is heard, but it may be a sample or an effect."
    if live is False:
        return f"It sounds like a studio, and {'ends with no audience' if ends else 'no audience is heard'}."
    if probability > LIVE_SHARE:
        return "No audience stands out, but it sounds more like a stage than most tracks do."
    if ends:
        return "It ends with no audience, but too little in its sound points to a studio."
    return "No audience is heard, but it stops in mid-sound, so any applause may have been cut off."
