"""Train the rhythm model, and score it."""

from pathlib import Path

import typer

from tonearm_segments.features import FeatureExtractor
from tonearm_segments.model import RHYTHM, Model
from tonearm_segments.training.cards import MADMOM_TERMS
from tonearm_segments.training.rhythm.clips import in_splits, read_clips
from tonearm_segments.training.rhythm.fit import fit_rhythm
from tonearm_segments.training.rhythm.metrics import rhythm_metrics
from tonearm_shared.models.cards import Card, write_model


def rhythm_card(clips: int, folder: str) -> Card:
    return Card(
        name=RHYTHM,
        method="Three small Keras networks on the outputs of madmom's beat and key networks: one chooses the metrical "
        "level, one scores downbeats among the beats, and one weighs madmom's key against a chromagram.",
        data=f"{clips} annotated clips of the train and valid splits of {folder}.",
        licence="That of the training data. The shipped model learns from GTZAN, which states none and is for "
        f"research, annotated by Marchand, Fresnel and Peeters (rhythm) and Lerch (key). {MADMOM_TERMS}",
        limits="50 to 240 BPM, bars of three or four beats, and major or minor keys near A = 440 Hz.",
        command=f"tonearm train segments --clips DATA/{folder}",
    )


def train_rhythm(data: Path, extractor: FeatureExtractor, cache: Path, out: Path) -> None:
    clips = read_clips(data)
    fitting, testing = in_splits(clips, "train", "valid"), [clip for clip in clips if clip.split == "test"]
    card = rhythm_card(len(fitting), "/".join(data.resolve().parts[-2:]))
    with write_model(out, card) as folder:
        fit_rhythm(fitting, extractor, cache, folder)
        figures = rhythm_metrics(testing, extractor, Model.load(folder, card), cache)
        card.figures = {"test": {"clips": len(testing)} | figures.round(3).to_dict()}
    typer.echo(f"Wrote the rhythm model to {out}.")
