"""A piece's form: its boundaries, then which sections are alike, then what each is for."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from tonearm_segments.features import BeatFeatures
from tonearm_segments.model import Model
from tonearm_segments.network import Network
from tonearm_segments.structure.boundaries import Decoding, confidences, pick_boundaries
from tonearm_segments.structure.dance import MIN_DANCE, WINDOW_BEATS, groove_features, name_dance_functions
from tonearm_segments.structure.features import CHUNK_STEPS, CONTEXT_STEPS, FormFeatures
from tonearm_segments.structure.functions import Named, function_features, is_song, name_functions, section_means
from tonearm_segments.structure.inputs import network_input
from tonearm_segments.structure.labels import group, similarity
from tonearm_segments.structure.local import local_probabilities
from tonearm_segments.structure.novelty import audible, novelty_features
from tonearm_shared.dsp.arrays import Floats, Ints
from tonearm_shared.dsp.chunks import chunks


@dataclass(frozen=True)
class Form:
    times: Floats  # seconds, from 0 to the duration; the rest have one value a section
    confidences: Floats
    groups: list[int]
    functions: list[Named]


def find_form(features: BeatFeatures | FormFeatures, model: Model) -> Form:
    piece = features if isinstance(features, FormFeatures) else FormFeatures.of(features)
    decoding, networks = Decoding.of(model), model.networks
    whole, local = networks.get("boundaries"), networks.get("local")
    if model.card.format == 1:
        whole, local = None, whole
    boundaries, functions = step_probabilities(piece, whole, local, decoding.local_share)
    starts = pick_boundaries(boundaries, piece, decoding)
    edges = np.array([0, *starts, len(piece)])
    by_steps = section_means(functions, edges) if whole else None
    groups = group(similarity(piece, edges, by_steps, model.networks["likeness"]), decoding.same_label)
    sure = np.append(1, confidences(boundaries, starts, decoding.even_odds))
    return Form(piece.times_of(edges), sure, groups, _functions(piece, edges, groups, by_steps, model))


def step_probabilities(
    piece: FormFeatures, whole: Callable[[Floats], Floats] | None, local: Network | None, local_share: float
) -> tuple[Floats, Floats]:
    """That a section starts at each step, and (steps, functions) that the step has each function."""
    boundaries, functions = [], []
    for steps, core in chunks(len(piece), CHUNK_STEPS, CONTEXT_STEPS):
        novelty = novelty_features(part := piece[steps])
        logits = whole(network_input(part, novelty)) if whole else np.zeros((len(part), 2))
        starts = expit(logits[:, 0])
        if local:
            starts += local_share * (local_probabilities(part, novelty, local) - starts)
        boundaries.append((starts * audible(part.spectra))[core])
        functions.append(softmax(logits[core, 1:], axis=1))
    return np.concatenate(boundaries), np.concatenate(functions)


def _functions(
    piece: FormFeatures, edges: Ints, groups: list[int], by_steps: Floats | None, model: Model
) -> list[Named]:
    """A model that was trained on letters alone has no network for these."""
    if "functions" not in model.networks or not is_song(piece, len(groups)):
        return [None] * len(groups)
    as_song = softmax(model.networks["functions"](function_features(piece, edges, groups, by_steps)), axis=1)
    if "dance" in model.networks and len(piece) >= WINDOW_BEATS:
        dance = float(expit(model.networks["dance"](groove_features(piece)).mean()))
        if dance >= MIN_DANCE:
            return name_dance_functions(piece, edges, groups, as_song, dance)
    return name_functions(as_song)
