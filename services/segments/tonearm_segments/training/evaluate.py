"""`tonearm evaluate segments`."""

import warnings
from pathlib import Path
from typing import Annotated

import typer

from tonearm_segments.features import FeatureExtractor
from tonearm_segments.model import PUBLISHED, RHYTHM, SECTIONS, open_store
from tonearm_segments.structure.form import find_form
from tonearm_segments.training import options
from tonearm_segments.training.dataset import SOUNDFONTS, Dataset
from tonearm_segments.training.drawing import draw
from tonearm_segments.training.rhythm.extraction import Extraction
from tonearm_segments.training.rhythm.metrics import evaluate_rhythm
from tonearm_segments.training.section_metrics import as_annotation, beside_baselines, function_metrics
from tonearm_segments.training.songs import read_songs
from tonearm_shared.problems import InvalidInput
from tonearm_shared.training.options import Cache, Corpus, cache_folder

THREE_PLACES = "{:.3f}".format


def evaluate(
    data: options.Data = None,
    clips: options.Clips = None,
    corpus: Corpus = None,
    split: Annotated[str, typer.Option(help="train, valid, test or all.")] = "test",
    only: Annotated[str, typer.Option(help="Score just the songs whose file name holds this.")] = "",
    drawings: Annotated[Path | None, typer.Option(help="Draw each song's found and true sections here.")] = None,
    models: Annotated[Path | None, typer.Option(help="Default: the models that would be served.")] = None,
    cache: Cache = None,
    soundfonts: options.Soundfonts = SOUNDFONTS,
) -> None:
    """Score sections on --data beside Foote's novelty and the published CNN, and beats, tempo and key on --clips."""
    options.require_input(data, clips)
    warnings.filterwarnings("ignore", module="mir_eval")  # it warns of each empty answer, which simply scores zero
    cache = cache_folder(cache, "segments")
    store, extractor = open_store(models), FeatureExtractor(cache)
    splits = ("train", "valid", "test") if split == "all" else (split,)
    if clips:
        evaluate_rhythm(clips, corpus, splits, Extraction(extractor, store.get(RHYTHM), cache))
    if data:
        songs = [song for song in read_songs(data) if song.split in splits and only in song.path.name]
        if not songs:
            raise InvalidInput(f"{data} has no such song in the split {split!r}. Try --split all.")
        dataset = Dataset(extractor, store.get(RHYTHM), cache, soundfonts)
        examples = [example for song in songs for example in dataset.examples(song)]
        forms = [find_form(example.piece, store.get(SECTIONS)) for example in examples]
        published = store.get(PUBLISHED) if PUBLISHED in (card.name for card in store.cards()) else None
        for table in beside_baselines(examples, forms, published), function_metrics(examples, forms):
            if not table.empty:
                typer.echo(table.to_string(float_format=THREE_PLACES))
        if drawings:
            drawings.mkdir(parents=True, exist_ok=True)
            for example, form in zip(examples, forms, strict=True):
                draw(example, as_annotation(form), drawings / f"{example.song.path.stem}.png")
