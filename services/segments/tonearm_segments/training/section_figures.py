"""Boundaries, labels and functions on annotated songs, beside the baselines."""

import json
from collections import Counter

import numpy as np
import pandas as pd

from tonearm_segments.model import DECODING, Model
from tonearm_segments.structure.form import Form
from tonearm_segments.structure.labels import letter
from tonearm_segments.training import baselines
from tonearm_segments.training.annotations import Annotation, function_of
from tonearm_segments.training.examples import Example
from tonearm_segments.training.scores import FRAME_SECONDS, section_scores


def as_annotation(form: Form) -> Annotation:
    return Annotation(form.times, [letter(number) for number in form.groups])


def section_figures(examples: list[Example], forms: list[Form], published: Model) -> pd.DataFrame:
    """Mean scores by collection and method."""
    threshold, rows = json.loads((published.folder / DECODING).read_bytes())["threshold"], []
    for example, form in zip(examples, forms, strict=True):
        scores = baselines.published_scores(example.piece, published.networks["boundaries"])
        found = {
            "Foote": baselines.foote(example.piece),
            "published CNN": baselines.published(example.piece, scores, threshold),
            "Tonearm": as_annotation(form),
        }
        about = {"collection": example.song.collection}
        rows += [about | {"method": method} | section_scores(example, own) for method, own in found.items()]
    groups = pd.DataFrame(rows).groupby(["collection", "method"], sort=False)
    return groups.mean().assign(takes=groups.size())


def function_figures(examples: list[Example], forms: list[Form]) -> pd.DataFrame:
    """Share of the time with the right function, in songs whose annotation names a chorus. Null counts as wrong."""
    rows = []
    for example, form in zip(examples, forms, strict=True):
        moments = np.arange(0, example.annotation.edges[-1], FRAME_SECONDS)
        truth = [function_of(label) or label for label in example.annotation.label_at(moments)]
        found = Annotation(form.times, [named[0] if named else "" for named in form.functions]).label_at(moments)
        if "chorus" in truth:
            rows += [(example.song.collection, *pair) for pair in zip(truth, found, strict=True)]
    figures = {}
    for collection, own in pd.DataFrame(rows, columns=["collection", "truth", "found"]).groupby("collection"):
        figures[collection] = {
            "function right": (own.truth == own.found).mean(),
            "majority class": Counter(own.truth).most_common(1)[0][1] / len(own),
            "answered": (own.found != "").mean(),
        }
    return pd.DataFrame(figures).T
