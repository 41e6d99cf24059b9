"""`tonearm train segments`."""

import warnings
from typing import Annotated

import typer

from tonearm_segments.features import FeatureExtractor
from tonearm_segments.model import RHYTHM, open_store
from tonearm_segments.training import options
from tonearm_segments.training.dataset import SOUNDFONTS, Dataset
from tonearm_segments.training.rhythm.train import train_rhythm
from tonearm_segments.training.train_sections import SectionTraining
from tonearm_shared.training.options import Cache, Corpus, Out, Seed, Steps, cache_folder, models_folder


def train(
    data: options.Data = None,
    clips: options.Clips = None,
    corpus: Corpus = None,
    published: Annotated[bool, typer.Option("--published", help="Train the baseline CNN instead.")] = False,
    out: Out = None,
    cache: Cache = None,
    seed: Seed = 0,
    steps: Steps = None,
    soundfonts: options.Soundfonts = SOUNDFONTS,
    local_share: Annotated[float, typer.Option(min=0, max=1, help="Of boundaries, the shipped local network's.")] = 0,
) -> None:
    """Train the sections model on --data, the rhythm and key model on --clips, or both.

    --corpus adds its songs to either, and alone trains the sections model. Test rows are only scored.
    """
    options.require_input(data, clips, corpus)
    warnings.filterwarnings("ignore", module="mir_eval")  # it warns of each empty answer, which simply scores zero
    out, cache = models_folder(out, "segments"), cache_folder(cache, "segments")
    extractor = FeatureExtractor(cache)
    if clips:
        train_rhythm(clips, corpus, extractor, cache, out, seed, steps)
    if data or not clips:
        dataset = Dataset(extractor, open_store(out).get(RHYTHM), cache, soundfonts)
        training = SectionTraining(data, corpus, dataset, out, seed, steps)
        training.published() if published else training.sections(local_share)
