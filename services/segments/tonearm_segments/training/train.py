"""`tonearm train segments`."""

import warnings
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer
from rich.progress import track

from tonearm_segments.baseline.fit import fit_published
from tonearm_segments.features import FeatureExtractor
from tonearm_segments.model import RHYTHM, Model, open_store
from tonearm_segments.structure.form import find_form
from tonearm_segments.training import cards, options
from tonearm_segments.training.dataset import SOUNDFONTS, Dataset, Example
from tonearm_segments.training.fit_sections import fit_sections
from tonearm_segments.training.rhythm.train import train_rhythm
from tonearm_segments.training.section_metrics import as_annotation, published_metrics, section_metrics
from tonearm_segments.training.songs import Song, read_songs
from tonearm_shared.models.cards import write_model
from tonearm_shared.problems import InvalidInput
from tonearm_shared.training.options import Cache, Corpus, Out, Seed, Steps, cache_folder, models_folder


def train(
    data: options.Data = None,
    clips: options.Clips = None,
    corpus: Corpus = None,
    published: Annotated[bool, typer.Option("--published", help="Train the baseline CNN on --data instead.")] = False,
    out: Out = None,
    cache: Cache = None,
    seed: Seed = 0,
    steps: Steps = None,
    soundfonts: options.Soundfonts = SOUNDFONTS,
) -> None:
    """Train the sections model on --data, the rhythm and key model on --clips, or both.

    Test rows are only scored, for the model's card.
    """
    options.require_input(data, clips)
    warnings.filterwarnings("ignore", module="mir_eval")  # it warns of each empty answer, which simply scores zero
    out, cache = models_folder(out, "segments"), cache_folder(cache, "segments")
    extractor = FeatureExtractor(cache)
    if clips:
        train_rhythm(clips, corpus, extractor, cache, out, seed, steps)
    if data:
        train_sections(data, published, Dataset(extractor, open_store(out).get(RHYTHM), cache, soundfonts), out)


def train_sections(data: Path, published: bool, dataset: Dataset, out: Path) -> None:
    songs = read_songs(data)
    fitting, tuning, testing = ([song for song in songs if song.split == name] for name in ("train", "valid", "test"))
    if not (fitting and tuning):
        raise InvalidInput(
            f"Of {len(songs)} songs, {len(fitting)} are for training and {len(tuning)} for validation, and both "
            "are needed. Add songs, or mark them `train` and `valid` in a tracks.csv (file,split,group)."
        )
    describe, fit = (cards.published_card, fit_published) if published else (cards.sections_card, fit_sections)
    card = describe(f"Fitted on {summary(fitting)}; tuned on {summary(tuning)}.", data.resolve().name)
    with write_model(out, card) as folder:
        fit(extract(fitting, dataset), extract(tuning, dataset), folder)
        if examples := extract(testing, dataset):
            figures = (published_metrics if published else own_metrics)(examples, Model.load(folder, card))
            card.figures = {"test": figures.round(3).to_dict("index")}
    typer.echo(f"Wrote the {card.name} model to {out}.")


def own_metrics(examples: list[Example], model: Model) -> pd.DataFrame:
    return section_metrics(examples, [as_annotation(find_form(example.piece, model)) for example in examples])


def extract(songs: list[Song], dataset: Dataset) -> list[Example]:
    return [example for song in track(songs, "Extracting") for example in dataset.examples(song)]


def summary(songs: list[Song]) -> str:
    midi = sum(song.is_midi for song in songs)
    return f"{midi} rendered MIDI songs and {len(songs) - midi} recordings"
