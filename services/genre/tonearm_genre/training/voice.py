"""Distil a detector of singing from Whisper into one layer on the units that serving has anyway."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from tonearm_genre.classifier import Inputs
from tonearm_genre.features import INSTRUMENTS_FILE, PARTS, VOICE_FILE
from tonearm_genre.heads import affine
from tonearm_genre.patches import spread
from tonearm_genre.tags import INSTRUMENTS
from tonearm_genre.training.clips import artist_key, training_clips
from tonearm_genre.training.dataset import Example, read_examples, read_windows
from tonearm_genre.training.fit_heads import ridge
from tonearm_genre.training.scatter import Scaler
from tonearm_genre.training.teacher import Whisper
from tonearm_shared.dsp.arrays import Flags, Floats
from tonearm_shared.models.cards import Card, write_model
from tonearm_shared.training import options
from tonearm_shared.training.cache import Arrays, extract_all
from tonearm_shared.training.corpus import read_corpus
from tonearm_shared.training.files import digest
from tonearm_shared.training.folds import grouped_folds
from tonearm_shared.training.metrics import print_table, rounded

TAUGHT_PATCHES = 4  # of a recording
SEED_TAG = 0.2  # a patch with this much of the tag `voice` starts as sung
ROUNDS, SHARPNESS, TEACHER_PENALTY = 8, 3, 1000
STRENGTH = 0.003  # scikit-learn's C

Weights = Annotated[
    Path, typer.Argument(help="`model.safetensors` of openai/whisper-base.", exists=True, dir_okay=False)
]


def _read(whisper: Path, data: Path | None, corpus: Path, cache: Path | None) -> tuple[list[Example], list[Arrays]]:
    """Without the artists that have Spotify's values, so that `features` is fitted on the errors that it will meet."""
    rated = set(map(artist_key, read_corpus(corpus, "features.csv").group))
    clips = [clip for clip in training_clips(data, corpus) if artist_key(clip.artist) not in rated]
    examples, encoder = read_examples(clips, Inputs(), cache), Whisper(whisper)

    def embed(path: Path) -> Arrays:
        patches = [patch for window in read_windows(path)[0] for patch in window.patches]
        chosen = spread(TAUGHT_PATCHES, len(patches))
        return {"patches": np.array(chosen), "embeddings": np.array([encoder.embed(patches[at]) for at in chosen])}

    found = extract_all([each.clip.path for each in examples], embed, f"whisper-{digest(whisper)[:12]}", cache)
    return [each for each, arrays in zip(examples, found, strict=True) if arrays], [each for each in found if each]


def self_trained(embeddings: Floats, seeds: Flags) -> Flags:
    """Sung and other patches lie apart in Whisper's embedding, so refitting on its own answers mends the seeds."""
    rows, targets = Scaler.fit(embeddings)(embeddings), np.where(seeds, 1.0, -1.0)[:, None]
    for _ in range(ROUNDS):
        slopes, bias = ridge(rows, targets, TEACHER_PENALTY * np.eye(rows.shape[1], dtype=np.float32))
        targets = np.tanh(SHARPNESS * (rows @ slopes + bias))
    return targets[:, 0] > 0


def _fit(units: Floats, codec_shifts: Floats, sung: Flags) -> Floats:
    scaler, views = Scaler.fit(units), np.vstack([units, units + codec_shifts, units - codec_shifts])
    model = LogisticRegression(C=STRENGTH, max_iter=500).fit(scaler(views), np.tile(sung, 3))
    return scaler.layer(model.coef_.T, model.intercept_)


def distil(
    whisper: Weights,
    corpus: Annotated[Path, typer.Option(exists=True, file_okay=False)],
    data: options.OptionalData = None,
    out: Annotated[Path, typer.Option()] = PARTS,
    cache: options.Cache = None,
) -> None:
    examples, taught = _read(whisper, data, corpus, cache)
    patches = [(each, at) for each, arrays in zip(examples, taught, strict=True) for at in arrays["patches"]]
    units = np.array([each.embeddings.units[at] for each, at in patches])
    shifts = np.array([each.codec_shift for each, _ in patches])
    tag = expit(affine(units, np.load(PARTS / "instruments" / INSTRUMENTS_FILE)))[:, INSTRUMENTS.index("voice")]
    sung = self_trained(np.concatenate([arrays["embeddings"] for arrays in taught]), tag > SEED_TAG)

    fit, held = grouped_folds([each.artist for each, _ in patches], sung)[0]
    scores = {"the tag `voice`": tag[held], "this layer": affine(units[held], _fit(units[fit], shifts[fit], sung[fit]))}
    agreement = {name: {"patches": len(held), "AUC": roc_auc_score(sung[held], each)} for name, each in scores.items()}
    card = Card(
        name="voice",
        method="Logistic regression from the musicnn embedding to whether a patch of 3 s has singing or rapping.",
        data=f"{len(patches)} patches of {len(examples)} recordings. {sung.sum()} patches are model-labelled as sung, "
        "by self-training on the encoder of openai/whisper-base, starting from the tag `voice`.",
        licence="Research use, for those recordings. The teacher: MIT, copyright 2022 OpenAI.",
        figures={"With the teacher, on held-out artists": rounded(agreement)},
        limits="A part of the features model, not one to ask for. Nobody checked the teacher's labels by ear.",
        command="python -m tonearm_genre.training.voice model.safetensors --corpus CORPUS"
        + " --data DATA" * bool(data),
    )
    with write_model(out, card) as folder:
        np.save(folder / VOICE_FILE, _fit(units, shifts, sung))
    print_table("detector", agreement)


if __name__ == "__main__":
    typer.run(distil)
