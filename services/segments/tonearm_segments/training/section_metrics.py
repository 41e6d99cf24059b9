"""Boundaries, labels and functions on annotated songs, beside the baselines."""

from collections import Counter

import numpy as np
import pandas as pd

from tonearm_segments.baseline import published as baselines
from tonearm_segments.model import Model
from tonearm_segments.structure.form import Form
from tonearm_segments.structure.labels import letter
from tonearm_segments.training.annotations import Annotation, function_of
from tonearm_segments.training.dataset import Example
from tonearm_segments.training.metrics import FRAME_SECONDS, section_scores


def as_annotation(form: Form) -> Annotation:
    return Annotation(form.times, [letter(number) for number in form.groups])


def section_metrics(examples: list[Example], found: list[Annotation]) -> pd.DataFrame:
    """Mean scores by collection."""
    scores = pd.DataFrame([section_scores(example, own) for example, own in zip(examples, found, strict=True)])
    groups = scores.groupby(pd.Series([example.song.collection for example in examples], name="collection"))
    return groups.mean().assign(takes=groups.size())


def published_metrics(examples: list[Example], model: Model) -> pd.DataFrame:
    threshold, network = model.decoding["threshold"], model.networks["boundaries"]
    found = [baselines.published(e.piece, baselines.published_scores(e.piece, network), threshold) for e in examples]
    return section_metrics(examples, found)


def beside_baselines(examples: list[Example], forms: list[Form], published: Model | None) -> pd.DataFrame:
    methods = {
        "Foote": section_metrics(examples, [baselines.foote(example.piece) for example in examples]),
        **({"published CNN": published_metrics(examples, published)} if published else {}),
        "Tonearm": section_metrics(examples, [as_annotation(form) for form in forms]),
    }
    return pd.concat(methods, names=["method"]).swaplevel().sort_index(level=0, sort_remaining=False)


def function_metrics(examples: list[Example], forms: list[Form]) -> pd.DataFrame:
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
