"""`tonearm train segments`."""

import warnings
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer
from rich.progress import track

from tonearm_segments.listening import Listener
from tonearm_segments.model import RHYTHM, Model, open_store
from tonearm_segments.structure.form import find_form
from tonearm_segments.training import cards, options
from tonearm_segments.training.clips import in_splits, read_clips
from tonearm_segments.training.examples import SOUNDFONTS, Example, Studio
from tonearm_segments.training.fit_published import fit_published
from tonearm_segments.training.fit_rhythm import fit_rhythm
from tonearm_segments.training.fit_sections import fit_sections
from tonearm_segments.training.rhythm_figures import rhythm_figures
from tonearm_segments.training.section_figures import as_annotation, published_figures, section_figures
from tonearm_segments.training.songs import Song, read_songs
from tonearm_shared.models.cards import write_model
from tonearm_shared.problems import InvalidInput
from tonearm_shared.settings import Settings


def train(
    data: options.Data = None,
    clips: options.Clips = None,
    published: Annotated[bool, typer.Option("--published", help="Train the baseline CNN on --data instead.")] = False,
    out: Annotated[Path | None, typer.Option(help="Default: the model folder, from which it is served.")] = None,
    cache: options.Cache = None,
    soundfonts: options.Soundfonts = SOUNDFONTS,
) -> None:
    """Train the sections model on --data, the rhythm and key model on --clips, or both.

    Test rows are only scored, for the model's card.
    """
    options.require_input(data, clips)
    warnings.filterwarnings("ignore", module="mir_eval")  # it warns of each empty answer, which simply scores zero
    out, cache, listener = out or Settings().models / "segments", options.cache_folder(cache), Listener()
    if clips:
        train_rhythm(clips, listener, cache, out)
    if data:
        train_sections(data, published, Studio(listener, open_store(out).get(RHYTHM), cache, soundfonts), out)


def train_rhythm(data: Path, listener: Listener, cache: Path, out: Path) -> None:
    clips = read_clips(data)
    fitting, testing = in_splits(clips, "train", "valid"), [clip for clip in clips if clip.split == "test"]
    card = cards.rhythm_card(len(fitting), "/".join(data.resolve().parts[-2:]))
    with write_model(out, card) as folder:
        fit_rhythm(fitting, listener, cache, folder)
        figures = rhythm_figures(testing, listener, Model.load(folder, card), cache)
        card.figures = {"test": {"clips": len(testing)} | figures.round(3).to_dict()}
    typer.echo(f"Wrote the rhythm model to {out}.")


def train_sections(data: Path, published: bool, studio: Studio, out: Path) -> None:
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
        fit(hear(fitting, studio), hear(tuning, studio), folder)
        if examples := hear(testing, studio):
            figures = (published_figures if published else own_figures)(examples, Model.load(folder, card))
            card.figures = {"test": figures.round(3).to_dict("index")}
    typer.echo(f"Wrote the {card.name} model to {out}.")


def own_figures(examples: list[Example], model: Model) -> pd.DataFrame:
    return section_figures(examples, [as_annotation(find_form(example.piece, model)) for example in examples])


def hear(songs: list[Song], studio: Studio) -> list[Example]:
    return [example for song in track(songs, "Listening") for example in studio.examples(song)]


def summary(songs: list[Song]) -> str:
    midi = sum(song.is_midi for song in songs)
    return f"{midi} rendered MIDI songs and {len(songs) - midi} recordings"
