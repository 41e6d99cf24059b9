"""From a probability to live, studio or no answer."""

from collections.abc import Iterable

LIVE_SHARE = 0.05  # of the library that probabilities are calibrated for
LIVE_FROM = 0.5
STUDIO_UP_TO = 0.035  # below the share: the evidence must point to a studio, not merely be absent


def is_live(probability: float) -> bool | None:
    if probability >= LIVE_FROM:
        return True
    return False if probability <= STUDIO_UP_TO else None


def is_outlier(live: bool | None, title_live: bool | None) -> bool | None:
    """Whether a verdict contradicts the title. None without a title."""
    return None if title_live is None else live is not None and live != title_live


def calls(probabilities: Iterable[float | None]) -> dict[str, float]:
    return tally([None if probability is None else is_live(probability) for probability in probabilities])


def tally(verdicts: list[bool | None]) -> dict[str, float]:
    """How many tracks there are, and the shares of them that are called live and studio."""
    count = len(verdicts)
    return {
        "tracks": count,
        "called_live": verdicts.count(True) / count,
        "called_studio": verdicts.count(False) / count,
    }
