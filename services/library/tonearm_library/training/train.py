"""`tonearm train library`."""

from tonearm_shared.problems import InvalidInput


def train() -> None:
    """The library has no weights. `tonearm train genre` makes the embedding that it compares."""
    raise InvalidInput("The library has nothing to train. `tonearm train genre` makes the embedding that it compares.")
