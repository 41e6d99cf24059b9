"""A piece's form: its boundaries, then which sections are alike, then what each is for."""

from dataclasses import dataclass

import numpy as np

from tonearm_segments.features import BeatFeatures
from tonearm_segments.model import Model
from tonearm_segments.structure.boundaries import Decoding, confidences, pick_boundaries
from tonearm_segments.structure.functions import name_functions
from tonearm_segments.structure.labels import group, similarity
from tonearm_segments.structure.probabilities import boundary_probabilities
from tonearm_shared.contract.segments import Function
from tonearm_shared.dsp.arrays import Floats


@dataclass(frozen=True)
class Form:
    times: Floats  # seconds, from 0 to the duration; the rest have one value a section
    confidences: Floats
    groups: list[int]
    functions: list[tuple[Function, float] | None]


def find_form(piece: BeatFeatures, model: Model) -> Form:
    grid, spectra, decoding = piece.grid, piece.spectra, Decoding.of(model)
    probabilities = boundary_probabilities(piece, model.networks["boundaries"])
    starts = pick_boundaries(probabilities, grid, piece.bars, decoding)
    edges = np.array([0, *starts, len(grid.times)])
    groups = group(similarity(spectra, edges, model.networks["likeness"]), decoding.same_label)
    functions = name_functions(grid, spectra, edges, groups, model.networks.get("functions"))
    sure = confidences(probabilities, starts, decoding.even_odds)
    return Form(np.append(0, grid.edges[edges[1:]]), np.append(1, sure), groups, functions)
