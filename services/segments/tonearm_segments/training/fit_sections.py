"""Fit the sections model: each stage learns from what the one before it really finds."""

from pathlib import Path

from tonearm_segments.model import DECODING
from tonearm_segments.training import networks
from tonearm_segments.training.examples import Example
from tonearm_segments.training.fit_boundaries import choose_decoding, fit_boundary_network
from tonearm_segments.training.fit_labels import Divided, choose_same_label, fit_function_network, fit_likeness_network


def fit_sections(train: list[Example], valid: list[Example], folder: Path) -> None:
    boundaries = networks.keep(fit_boundary_network(train), folder / "boundaries")
    decoding = choose_decoding(valid, boundaries)

    divided = [Divided.of(example, boundaries, decoding) for example in train]
    alike = networks.keep(fit_likeness_network(divided), folder / "likeness")
    decoding.same_label = choose_same_label([Divided.of(example, boundaries, decoding) for example in valid], alike)
    (folder / DECODING).write_text(decoding.model_dump_json(indent=2) + "\n")

    if (functions := fit_function_network(divided, alike, decoding.same_label)) is not None:
        networks.keep(functions, folder / "functions")
