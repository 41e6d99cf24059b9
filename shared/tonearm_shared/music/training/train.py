"""Train the music detector, and score it on recordings that each fit has not heard."""

from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer

from tonearm_shared.dsp.arrays import Flags, Floats
from tonearm_shared.models.cards import Card, write_model
from tonearm_shared.music.detector import MUSIC_SHARE
from tonearm_shared.music.network import MODELS, NAME
from tonearm_shared.music.training import sources
from tonearm_shared.music.training.dataset import Windows, make_windows
from tonearm_shared.music.training.fit import STEPS, fit
from tonearm_shared.training import options
from tonearm_shared.training.folds import grouped_folds
from tonearm_shared.training.metrics import print_table, rounded

# Sources that are left out together, of different kinds, so that a few fits cover them.
LEFT_OUT = (("music-speech",), ("emotify", "ambience"), ("ishkur", "ktuberling", "street"), ("mir-1k", "tsp"))
Voices = Annotated[Path | None, typer.Option(help="Speech, solo singing and street noise: see the docs.", exists=True)]


def held_out(windows: Windows, splits: list[Flags], steps: int, seed: int) -> Floats:
    """Music's probability for each window, by a fit without the clips of its split. NaN if it is in none."""
    music = np.full(len(windows.features), np.nan)
    for held in splits:
        rows, scored = ~held[windows.clips].any(axis=1), held[windows.clips[:, 0]]
        if scored.any():
            network = fit(windows.features[rows], windows.targets[rows], steps, seed)
            music[scored] = network(windows.features[scored])[:, 0]
    return music


def verdicts(clips: list[sources.Clip], windows: Windows, music: Floats) -> dict[str, dict[str, float]]:
    names = np.array([f"{clip.kind}: {clip.source}" for clip in clips])
    rows = pd.DataFrame({"clip": windows.clips[:, 0], "music": music})[~windows.augmented].dropna()
    called = rows.groupby("clip").music.mean() > MUSIC_SHARE
    counts = called.groupby(names[called.index]).agg(recordings="size", called_music="sum")
    return rounded(counts.to_dict("index"))


def train(
    corpus: Annotated[Path, typer.Option(help="A corpus with speech.csv.", exists=True)],
    data: Annotated[Path, typer.Option(help="Holds crowd/, noise/ and rooms/.", exists=True)],
    voices: Voices = None,
    out: Annotated[Path, typer.Option(help="By default, in place of the shipped model.")] = MODELS,
    cache: options.Cache = None,
    seed: options.Seed = 0,
    steps: options.Steps = None,
) -> None:
    rng, cache, steps = np.random.default_rng(seed), options.cache_folder(cache, NAME), steps or STEPS
    clips = [*sources.corpus_clips(corpus, cache, rng), *sources.ambience_clips(data)]
    clips += sources.voice_clips(voices, cache) if voices else []
    clips += sources.made_clips(rng, min(sources.MADE_PER_KIND, len(clips)))
    folds = np.zeros(len(clips), int)
    splits = grouped_folds([clip.group for clip in clips], [clip.kind for clip in clips], seed)
    for number, (_, held) in enumerate(splits):
        folds[held] = number
    windows = make_windows(clips, folds, [sources.read(path) for path in sorted(data.glob("rooms/*.flac"))], rng)

    music = held_out(windows, [folds == number for number in range(len(splits))], steps, seed)
    source_left_out = held_out(
        windows, [np.isin([clip.source for clip in clips], names) for names in LEFT_OUT], steps, seed
    )
    contents = np.array(["noise", "music", "speech", "music under speech"])[(windows.targets @ [1, 2]).astype(int)]
    shares = pd.Series(music > 0.5).groupby(contents).agg(windows="size", called_music="mean")
    figures = {
        "Out of fold, by artist or voice": verdicts(clips, windows, music),
        "With the whole source left out": verdicts(clips, windows, source_left_out),
        "Single windows, most of them degraded, out of fold": rounded(shares.to_dict("index")),
    }
    card = Card(
        name=NAME,
        method="A perceptron on the steadiness, pitch and rhythm of three seconds of the band below 3.4 kHz.",
        data="Music and speech: the corpus's training rows. Solo singing: MIR-1K. More speech: TSP, LibriSpeech, "
        "LibriVox, and the voices of Asterisk and KTuberling. Noise: ESC-10, Blanket's ambiences, crowds and streets. "
        "Synthetic drum machines, tunes, hum and hiss.",
        licence="Non-commercial use: most of the recordings are for research only.",
        figures=figures,
        limits="Speech over audible music is music, and so is a ticking clock. Rap with no backing is speech.",
        command=f"python -m {__spec__.name} --corpus CORPUS --data DATA/ambience --voices VOICES --seed {seed}",
    )
    with write_model(out, card) as folder:
        fit(windows.features, windows.targets, steps, seed).save(folder)
    for title, metrics in figures.items():
        print_table(title, metrics)


if __name__ == "__main__":
    typer.run(train)
