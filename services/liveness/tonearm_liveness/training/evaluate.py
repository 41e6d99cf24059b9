"""`tonearm evaluate liveness`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer
from sklearn.metrics import roc_auc_score

from tonearm_liveness.engine import FEATURE_MODEL, LivenessEngine
from tonearm_liveness.features import RATE
from tonearm_liveness.training.dataset import gtzan_clips, split_ambience
from tonearm_liveness.training.metrics import MIX_DB, mix_metrics, result_shares, song_metrics
from tonearm_liveness.training.train import Part, Tracks, parts_in
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.liveness import LivenessResult
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training import options
from tonearm_shared.training.corpus import read_corpus
from tonearm_shared.training.files import audio_files
from tonearm_shared.training.metrics import print_table


def _decoded(paths: Iterable[Path]) -> Iterator[Floats]:
    return (load_samples(path, RATE) for path in paths)


def _evaluate_table(engine: LivenessEngine, data: Path, plots: Path | None, seed: int) -> None:
    from tonearm_liveness.baseline.plots import plot_correlations, plot_outliers
    from tonearm_liveness.baseline.quartiles import reproduce
    from tonearm_liveness.training.table_model import score_feature_model
    from tonearm_liveness.training.tracks import read_tracks

    known, unseen = read_tracks(data, "train"), read_tracks(data, "test")
    print_table("From features, test artists", score_feature_model(engine.features.get(FEATURE_MODEL), unseen))
    print_table("Quartile outliers", reproduce(known, unseen, seed))
    if plots:
        plots.mkdir(parents=True, exist_ok=True)
        plot_correlations(known, plots / "liveness-correlations.png")
        plot_outliers(known, plots / "liveness-outliers.png")


def _evaluate_sound(engine: LivenessEngine, data: Path, corpus: Path | None, tracks: Path | None, seed: int) -> None:
    def analyse(samples: Floats) -> LivenessResult:
        with Recording.from_samples(samples, RATE) as recording:
            return engine.judge_recording(recording)

    crowds, gtzan = split_ambience(data)[1], list(_decoded(gtzan_clips(data, "test").path))
    verdicts = {"GTZAN test clips": result_shares(list(map(analyse, gtzan)))}
    if corpus:
        rows = read_corpus(corpus, "live.csv", "test").query("live == 0 or audience != 'no'")
        results = pd.Series(map(analyse, _decoded(rows.path)), rows.index)
        auc = roc_auc_score(rows.live, [result.probability or 0 for result in results])
        verdicts["corpus, live"] = result_shares(list(results[rows.live == 1])) | {"auc": auc}
        verdicts["corpus, studio"] = result_shares(list(results[rows.live == 0]))
    if tracks and crowds:
        verdicts |= song_metrics(analyse, _decoded(audio_files(tracks)), crowds)
    print_table("Verdicts", verdicts)
    if crowds:
        print_table(f"Unheard crowds at {MIX_DB} dB", mix_metrics(analyse, gtzan, crowds, seed))


def evaluate(
    data: options.Data,
    corpus: options.Corpus = None,
    tracks: Tracks = None,
    part: Part = "all",
    plots: Annotated[Path | None, typer.Option(help="A folder for the table's heatmap and histogram.")] = None,
    published_cnn: Annotated[bool, typer.Option(help="Also train and score the published CNN.")] = False,
    seed: options.Seed = 0,
    steps: options.Steps = None,
) -> None:
    """Score the served liveness models on held-out data, and reproduce the published methods."""
    parts, engine = parts_in(data, part), LivenessEngine.loaded()
    if "table" in parts:
        _evaluate_table(engine, data, plots, seed)
    if "sound" in parts:
        _evaluate_sound(engine, data, corpus, tracks, seed)
        if published_cnn:
            from tonearm_liveness.baseline.cnn import score_published_cnn

            print_table("The published CNN, sources left out", score_published_cnn(data, steps, seed))
