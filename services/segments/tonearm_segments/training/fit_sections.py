"""Fit the sections model: each stage learns from what the one before it really finds."""

from pathlib import Path

from tonearm_segments.model import DECODING
from tonearm_segments.training import fit
from tonearm_segments.training.dataset import Example
from tonearm_segments.training.fit_boundaries import choose_decoding, fit_boundary_network
from tonearm_segments.training.fit_labels import (
    Divided,
    choose_same_label,
    fit_function_network,
    fit_similarity_network,
)


def fit_sections(train: list[Example], valid: list[Example], folder: Path) -> None:
    boundaries = fit.keep(fit_boundary_network(train), folder / "boundaries")
    decoding = choose_decoding(valid, boundaries)

    divided = [Divided.of(example, boundaries, decoding) for example in train]
    alike = fit.keep(fit_similarity_network(divided), folder / "likeness")
    decoding.same_label = choose_same_label([Divided.of(example, boundaries, decoding) for example in valid], alike)
    (folder / DECODING).write_text(decoding.model_dump_json(indent=2) + "\n")

    if (functions := fit_function_network(divided, alike, decoding.same_label)) is not None:
        fit.keep(functions, folder / "functions")
