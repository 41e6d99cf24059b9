"""Train the rhythm model, and score it."""

import json
import math
from dataclasses import replace
from functools import partial
from pathlib import Path

import typer

from tonearm_segments.features import FeatureExtractor
from tonearm_segments.model import DECODING, FORMAT, RHYTHM, Model
from tonearm_segments.training import fit
from tonearm_segments.training.cards import MADMOM_TERMS
from tonearm_segments.training.rhythm import beat_network
from tonearm_segments.training.rhythm.clips import Clip, in_splits, read_annotated
from tonearm_segments.training.rhythm.crops import NO_BEAT, Crops, Example
from tonearm_segments.training.rhythm.dataset import UNLABELLED, Teacher, in_three, teacher_labelled_clips
from tonearm_segments.training.rhythm.extraction import Extraction
from tonearm_segments.training.rhythm.fit import BARS, KEY, TEMPO, fit_bars_network, fit_key_network, fit_tempo_network
from tonearm_segments.training.rhythm.metrics import CONFIDENT, fit_scaling, score, summary
from tonearm_segments.training.rhythm.synthesis import drone, metronomes, synthetic_clips
from tonearm_shared.models.cards import Card, write_model
from tonearm_shared.training.metrics import rounded

SYNTHETIC_SHARE, DRONE_SHARE = 0.573, 0.038  # made-up clips for each annotated recording


def rhythm_card(recordings: int, folder: str, *, with_corpus: bool) -> Card:
    beats = (
        "a convolutional beat network, taught by annotations and by madmom's"
        if with_corpus
        else "madmom's beat network"
    )
    return Card(
        name=RHYTHM,
        format=FORMAT,
        method=f"Activations from {beats}. Small Keras networks choose the metrical level, score downbeats among the "
        "beats, and weigh madmom's key network against a chromagram.",
        data=f"{recordings} annotated recordings of the train and valid splits of {folder}"
        + " and the corpus, the corpus's other training clips, and synthetic music" * with_corpus
        + ".",
        licence="That of the training data. The shipped model is non-commercial (CC BY-NC-SA 4.0): it learns from "
        "madmom's outputs and from research data, namely GTZAN, annotated by Marchand, Fresnel and Peeters (rhythm) "
        f"and Lerch (key), Isophonics' Beatles beats, and rhythm games' charts. {MADMOM_TERMS}",
        limits="50 to 240 BPM, bars of three or four beats, and major or minor keys in equal temperament.",
        command=f"tonearm train segments --clips DATA/{folder}" + " --corpus CORPUS" * with_corpus,
    )


def fit_beats(
    annotated: list[Clip], corpus: Path, cache: Path, folder: Path, seed: int, steps: int | None
) -> list[Clip]:
    """Fit the beat network into `folder`. Returns the clips that have a tempo, from which the other networks learn."""
    teacher = Teacher(cache)
    synthetic_count, drone_count = (math.ceil(share * len(annotated)) for share in (SYNTHETIC_SHARE, DRONE_SHARE))
    drones = [
        Clip(f"steady-{seed}-{n}", partial(drone, (seed, n)), NO_BEAT, str(n), "train") for n in range(drone_count)
    ]
    made = synthetic_clips(synthetic_count, seed) + drones + annotated
    made += [cut for clip in annotated[::3] if (cut := in_three(clip, cache))] + teacher_labelled_clips(corpus, teacher)
    examples = [Example.of(clip, teacher, cache) for clip in made if not clip.held_out or clip.collection == UNLABELLED]
    network = beat_network.fit_beat_network(Crops(examples, seed), steps or beat_network.STEPS, seed)
    beat_network.save_beat_network(network, folder / "beats")
    return [clip for clip in made if clip.tempo] + metronomes(synthetic_count // 2, seed)


def train_rhythm(
    clips: Path, corpus: Path | None, extractor: FeatureExtractor, cache: Path, out: Path, seed: int, steps: int | None
) -> None:
    """A beat network needs hours of music, so without the corpus the model reads madmom's."""
    recordings = read_annotated(clips, corpus)
    annotated, testing = in_splits(recordings, "train", "valid"), [clip for clip in recordings if clip.split == "test"]
    card = rhythm_card(len(annotated), "/".join(clips.resolve().parts[-2:]), with_corpus=bool(corpus))
    with write_model(out, card) as folder:

        def so_far() -> Extraction:
            return Extraction(extractor, Model.load(folder, card), cache)

        made = fit_beats(annotated, corpus, cache, folder, seed, steps) if corpus else annotated
        fitting = [clip for clip in made if not clip.held_out] or made
        for name, fit_network, recipe in (
            ("tempo", fit_tempo_network, TEMPO),
            ("bars", fit_bars_network, BARS),
            ("key", fit_key_network, KEY),
        ):
            fit.keep(fit_network(fitting, so_far(), replace(recipe, seed=seed, steps=steps)), folder / name)
        if held_out := [clip for clip in annotated if clip.held_out]:
            scores = score(held_out, list(map(so_far().answer, held_out)))
            (folder / DECODING).write_text(json.dumps({name: fit_scaling(scores, name) for name in CONFIDENT}) + "\n")
        if testing:
            card.figures = {"test": rounded(summary(score(testing, list(map(so_far().answer, testing)))))}
    typer.echo(f"Wrote the rhythm model to {out}.")
