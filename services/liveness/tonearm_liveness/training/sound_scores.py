"""Scores the model for sound on real clips, on held-out studio music, and on crowds mixed into that music."""

from collections import defaultdict
from itertools import cycle
from pathlib import Path

import pandas as pd

from tonearm_liveness.features import RATE, Array
from tonearm_liveness.sound import SoundModel
from tonearm_liveness.training.calibration import cues_of, out_of_fold
from tonearm_liveness.training.folds import clip_figures
from tonearm_liveness.training.mixes import mixes, with_ovation
from tonearm_liveness.training.sounds import crowds, library_music, music_clips, real_clips, whole_songs
from tonearm_liveness.verdict import calls, tally
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.liveness import LivenessResult

Figures = dict[str, dict[str, float]]

MIX_DB = -10


def hear(model: SoundModel, samples: Array) -> LivenessResult:
    with Recording.from_samples(samples, RATE) as recording:
        return model.hear(recording)


def verdict_figures(results: list[LivenessResult]) -> dict[str, float]:
    with_crowd = sum(bool(result.crowd) for result in results) / len(results)
    return {**tally([result.live for result in results]), "with_a_crowd_span": with_crowd}


def mix_figures(model: SoundModel, music: list[Array], held_out: dict[str, Array], seed: int) -> Figures:
    rows = []
    for mix in mixes(music, held_out, MIX_DB, seed):
        result = hear(model, mix.samples)
        found = mix.judge([(span.start, span.end) for span in result.crowd])
        rows.append({"crowd": mix.crowd, **found, "called_live": result.live is True})
    table = pd.DataFrame(rows).set_index("crowd")
    parts = {"all": table, **dict(iter(table.groupby("crowd")))}
    return {name: {"mixes": len(part), **part.mean().to_dict()} for name, part in parts.items()}


def song_figures(model: SoundModel, songs: list[Path], held_out: dict[str, Array]) -> Figures:
    results = defaultdict(list)
    for path, crowd in zip(songs, cycle(held_out.values())):
        song = load_samples(path, RATE)
        results["whole studio songs"].append(hear(model, song))
        for place, samples in with_ovation(song, crowd).items():
            results[f"the same, with a crowd {place}"].append(hear(model, samples))
    return {name: verdict_figures(heard) for name, heard in results.items()}


def score_sound_model(model: SoundModel, data: Path, tracks: Path | None, seed: int) -> dict[str, Figures]:
    clips, held_out = real_clips(data), crowds(data, None, "test")
    studio = cues_of(model.network, library_music(data, tracks))
    scores = out_of_fold(clips, cues_of(model.network, clips.path), studio, seed)
    gtzan = [load_samples(path, RATE) for path in music_clips(data, "test").query("collection == 'gtzan'").path]
    return {
        "Real clips, five folds by artist": clip_figures(clips, scores, seed),
        "Verdicts": {
            "real live clips": calls(scores[clips.live == 1]),
            "real live clips from a track's end": calls(scores[(clips.live == 1) & (clips.position == "end")]),
            "real studio clips": calls(scores[clips.live == 0]),
            "GTZAN test clips": verdict_figures([hear(model, clip) for clip in gtzan]),
            **song_figures(model, whole_songs(data, tracks, "test"), held_out),
        },
        f"Unheard crowds in GTZAN test clips at {MIX_DB} dB": mix_figures(model, gtzan, held_out, seed),
    }
