"""Cross-validation folds that keep each artist, and each copy of a file, on one side."""

from collections import Counter

from tonearm_genre.training.dataset import Example
from tonearm_shared.problems import InvalidInput
from tonearm_shared.training.folds import Fold, grouped_folds

FEWEST_CLIPS = 5  # of a class
FEWEST_ARTISTS = 3  # of a class; with fewer, its folds can only be by song


def usable(examples: list[Example]) -> list[Example]:
    """One example of each file in each class. Refuses data that cannot be cross-validated."""
    kept = list({(example.clip.labels, example.digest): example for example in examples}.values())
    counts = Counter(label for example in kept for label in example.clip.labels)
    if len(counts) < 2:
        raise InvalidInput(f"Training needs audio of at least two genres, and found {', '.join(counts) or 'none'}.")
    if scarce := [f"{label} has {count}" for label, count in counts.items() if count < FEWEST_CLIPS]:
        raise InvalidInput(f"Each genre needs at least {FEWEST_CLIPS} different recordings: {', '.join(scarce)}.")
    return kept


def split_by_song(examples: list[Example]) -> list[str]:
    """The classes with too few artists to hold any out."""
    pairs = {(label, each.artist or each.digest) for each in examples for label in each.clip.labels}
    artists = Counter(label for label, _ in pairs)
    return sorted(label for label, count in artists.items() if count < FEWEST_ARTISTS)


def folds(examples: list[Example], seed: int = 0) -> list[Fold]:
    by_song = set(split_by_song(examples))
    groups = [each.digest if by_song.issuperset(each.clip.labels) else each.artist or each.digest for each in examples]
    labels = [each.clip.labels[0] for each in examples]
    return grouped_folds(groups, labels, seed)
