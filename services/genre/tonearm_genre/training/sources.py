"""Whether a genre is recognised by its sound, or by the collection that it came from."""

import numpy as np

from tonearm_genre.training.dataset import Example
from tonearm_genre.training.labels import classes_of, narrowed
from tonearm_genre.training.linear import fit_linear
from tonearm_genre.training.scatter import means
from tonearm_shared.training.metrics import Metrics


def across_sources(examples: list[Example], genre: str) -> Metrics:
    """Learn the genre from its largest collection alone and try it on the others, then the reverse."""
    of_genre = np.array([genre in example.clip.labels for example in examples])
    collections = np.array([example.clip.collection for example in examples])
    largest = max(sorted(set(collections)), key=lambda name: (of_genre & (collections == name)).sum())
    metrics = {}
    for title, left_out in (
        (f"only {largest}", of_genre & (collections != largest)),
        (f"all but {largest}", collections == largest),
    ):
        artists = {example.artist for example, out in zip(examples, left_out, strict=True) if out}
        known = [example for example in examples if example.artist not in artists]
        found = np.take(classes_of(known), fit_linear(narrowed(known)).predict_proba(means(examples)).argmax(axis=1))
        right = np.array([name in example.clip.labels for name, example in zip(found, examples, strict=True)])
        for name in np.unique(collections[left_out & of_genre]):
            tried = left_out & of_genre & (collections == name)
            metrics[f"{title}; {name}"] = {
                "clips": tried.sum(),
                "right": right[tried].mean(),
                f"called {genre}": (found[tried] == genre).mean(),
            }
    return metrics
