"""`tonearm train segments`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.progress import track

from tonearm_segments.listening import Listener
from tonearm_segments.model import RHYTHM, open_store
from tonearm_segments.training import cards, options
from tonearm_segments.training.clips import read_clips
from tonearm_segments.training.examples import SOUNDFONTS, Example, Studio
from tonearm_segments.training.fit_published import fit_published
from tonearm_segments.training.fit_rhythm import fit_rhythm
from tonearm_segments.training.fit_sections import fit_sections
from tonearm_segments.training.songs import Song, read_songs
from tonearm_shared.models import write_model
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
    """Train the sections model on --data, the rhythm and key model on --clips, or both. Test rows are never read."""
    options.require_input(data, clips)
    out, cache, listener = out or Settings().models / "segments", options.cache_folder(cache), Listener()
    if clips:
        annotated = read_clips(clips, "train", "valid")
        with write_model(out, cards.rhythm_card(len(annotated), "/".join(clips.resolve().parts[-2:]))) as folder:
            fit_rhythm(annotated, listener, cache, folder)
        typer.echo(f"Wrote the rhythm model to {out}.")
    if data:
        songs, studio = read_songs(data), Studio(listener, open_store(out).get(RHYTHM), cache, soundfonts)
        fitting = [song for song in songs if song.split == "train" and not (published and song.phrases)]
        tuning = [song for song in songs if song.split == "valid" and not song.phrases]
        if not (tuning and any(not song.phrases for song in fitting)):
            raise InvalidInput(
                f"Of {len(songs)} songs, {len(fitting)} are for training and {len(tuning)} for validation, and both "
                "are needed. Add songs, or mark them `train` and `valid` in a tracks.csv (file,split,group)."
            )
        describe, fit = (cards.published_card, fit_published) if published else (cards.sections_card, fit_sections)
        card = describe(f"Fitted on {summary(fitting)}; tuned on {summary(tuning)}.", data.resolve().name)
        with write_model(out, card) as folder:
            fit(hear(fitting, studio), hear(tuning, studio), folder)
        typer.echo(f"Wrote the {card.name} model to {out}.")


def hear(songs: list[Song], studio: Studio) -> list[Example]:
    return [example for song in track(songs, "Listening") for example in studio.examples(song)]


def summary(songs: list[Song]) -> str:
    midi = sum(song.is_midi for song in songs)
    return f"{midi} rendered MIDI songs and {len(songs) - midi} recordings"
