"""From a probability to live, studio or no answer, and why."""

LIVE_SHARE = 0.05  # of the library that probabilities are calibrated for
LIVE_FROM = 0.5
# Below the share: the evidence must point to a studio, not merely be absent.
STUDIO_UP_TO = 0.035
STUDIO_BY_SOUND_UP_TO = 0.025


def is_live(probability: float, studio_up_to: float = STUDIO_UP_TO) -> bool | None:
    if probability >= LIVE_FROM:
        return True
    return False if probability <= studio_up_to else None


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
