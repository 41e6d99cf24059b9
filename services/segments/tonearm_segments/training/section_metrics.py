"""Boundaries, labels and functions on annotated songs, beside the baselines."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tonearm_segments.baseline import published as baselines
from tonearm_segments.model import Model
from tonearm_segments.structure.form import Form
from tonearm_segments.structure.labels import letter
from tonearm_segments.training.annotations import Annotation
from tonearm_segments.training.dataset import Example
from tonearm_segments.training.metrics import FRAME_SECONDS, section_scores
from tonearm_shared.training.metrics import Metrics, rounded


def as_annotation(form: Form) -> Annotation:
    return Annotation(form.times, [letter(number) for number in form.groups])


def _by_collection(examples: list[Example], scores: Sequence[dict[str, float]]) -> Metrics:
    groups = pd.DataFrame(scores).groupby(np.array([example.song.collection for example in examples]))
    return rounded(groups.mean().assign(songs=groups.size()).to_dict("index"))


def function_scores(example: Example, form: Form) -> dict[str, float]:
    """By time, in a song whose annotation names a chorus. A null is wrong, and a drop counts as a chorus."""
    moments = np.arange(0, example.annotation.edges[-1], FRAME_SECONDS)
    names = [named[0].replace("drop", "chorus") if named else "" for named in form.functions]
    truth, found = (
        np.array(example.annotation.function_at(moments)),
        np.array(Annotation(form.times, names).label_at(moments)),
    )
    if "chorus" not in truth:
        return {}
    right = truth == found
    scores = {"chorus F": 2 * right[truth == "chorus"].sum() / ((truth == "chorus").sum() + (found == "chorus").sum())}
    return scores if example.annotation.choruses_only else scores | {"function": right[truth != ""].mean()}


def own_metrics(examples: list[Example], forms: list[Form]) -> Metrics:
    pairs = zip(examples, forms, strict=True)
    return _by_collection(
        examples, [section_scores(e, as_annotation(form)) | function_scores(e, form) for e, form in pairs]
    )


def baseline_metrics(examples: list[Example], published: Model | None) -> Metrics:
    """Of the published CNN, or without one, of Foote's novelty."""

    def find(example: Example) -> Annotation:
        if published is None:
            return baselines.foote(example.piece)
        scores = baselines.published_scores(example.piece, published.networks["boundaries"])
        return baselines.published(example.piece, scores, published.decoding["threshold"])

    examples = [example for example in examples if example.piece.from_audio and not example.annotation.choruses_only]
    return (
        _by_collection(examples, [section_scores(example, find(example)) for example in examples]) if examples else {}
    )
