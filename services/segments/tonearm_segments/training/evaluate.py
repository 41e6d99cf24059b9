"""`tonearm evaluate segments`."""

import warnings
from pathlib import Path
from typing import Annotated

import typer

from tonearm_segments.features import FeatureExtractor
from tonearm_segments.model import RHYTHM, open_store
from tonearm_segments.training import options
from tonearm_segments.training.dataset import SOUNDFONTS, Dataset
from tonearm_segments.training.evaluate_sections import evaluate_sections
from tonearm_segments.training.rhythm.extraction import Extraction
from tonearm_segments.training.rhythm.metrics import evaluate_rhythm
from tonearm_segments.training.songs import all_songs
from tonearm_shared.training.options import Cache, Corpus, cache_folder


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
    """Score sections on --data beside Foote's novelty and the published CNN, and beats, tempo and key on --clips.

    --corpus adds its songs to either, and alone scores sections.
    """
    options.require_input(data, clips, corpus)
    warnings.filterwarnings("ignore", module="mir_eval")  # it warns of each empty answer, which simply scores zero
    cache = cache_folder(cache, "segments")
    store, extractor = open_store(models), FeatureExtractor(cache)
    splits = ("train", "valid", "test") if split == "all" else (split,)
    if clips:
        evaluate_rhythm(clips, corpus, splits, Extraction(extractor, store.get(RHYTHM), cache))
    if data or not clips:
        songs = [song for song in all_songs(data, corpus) if song.split in splits and only in song.path.name]
        evaluate_sections(songs, Dataset(extractor, store.get(RHYTHM), cache, soundfonts), store, drawings)
