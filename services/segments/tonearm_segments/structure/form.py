"""A piece's form: its boundaries, then which sections are alike, then what each is for."""

from dataclasses import dataclass

import numpy as np

from tonearm_segments.arrays import Floats
from tonearm_segments.listening import Piece
from tonearm_segments.model import Model
from tonearm_segments.structure.boundaries import confidences, pick_boundaries
from tonearm_segments.structure.chances import boundary_chances
from tonearm_segments.structure.functions import name_functions
from tonearm_segments.structure.labels import group, likeness
from tonearm_shared.contract.segments import Function


@dataclass(frozen=True)
class Form:
    times: Floats  # seconds, from 0 to the duration; the rest have one value a section
    confidences: Floats
    groups: list[int]
    functions: list[tuple[Function, float] | None]


def find_form(piece: Piece, model: Model) -> Form:
    grid, spectra, decoding = piece.grid, piece.spectra, model.decoding()
    chances = boundary_chances(piece, model.networks["boundaries"])
    starts = pick_boundaries(chances, grid, piece.bars, decoding)
    edges = np.array([0, *starts, len(grid.times)])
    groups = group(likeness(spectra, edges, model.networks["likeness"]), decoding.same_label)
    functions = name_functions(grid, spectra, edges, groups, model.networks.get("functions"))
    sure = confidences(chances, starts, decoding.even_odds)
    return Form(np.append(0, grid.edges[edges[1:]]), np.append(1, sure), groups, functions)
