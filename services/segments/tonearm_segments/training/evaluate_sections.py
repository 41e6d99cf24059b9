"""Scoring the sections model beside Foote's novelty and, if it has been trained, the published CNN."""

from pathlib import Path

from tonearm_segments.model import PUBLISHED, SECTIONS, Model
from tonearm_segments.structure.form import find_form
from tonearm_segments.training.dataset import Dataset
from tonearm_segments.training.drawing import draw
from tonearm_segments.training.section_metrics import as_annotation, baseline_metrics, own_metrics
from tonearm_segments.training.songs import Song
from tonearm_shared.models.store import ModelStore
from tonearm_shared.problems import InvalidInput
from tonearm_shared.training.metrics import print_table


def evaluate_sections(songs: list[Song], dataset: Dataset, store: ModelStore[Model], drawings: Path | None) -> None:
    if not (examples := dataset.examples(songs)):
        raise InvalidInput("There is no such song in that split. Try --split all.")
    forms = [find_form(example.piece, store.get(SECTIONS)) for example in examples]
    methods = {"Foote": baseline_metrics(examples, None)}
    if PUBLISHED in (card.name for card in store.cards()):
        methods["published CNN"] = baseline_metrics(examples, store.get(PUBLISHED))
    methods["Tonearm"] = own_metrics(examples, forms)
    rows = {
        f"{collection}, {method}": metrics[collection]
        for collection in methods["Tonearm"]
        for method, metrics in methods.items()
        if collection in metrics
    }
    print_table("Sections", rows)
    if drawings:
        drawings.mkdir(parents=True, exist_ok=True)
        for example, form in zip(examples, forms, strict=True):
            draw(example, as_annotation(form), drawings / f"{example.song.path.stem}.png")
