"""Verdicts and ranking on real recordings, and crowds found in mixes of sounds that training never met."""

from collections.abc import Callable, Iterable, Sequence
from itertools import cycle

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from tonearm_liveness.features import RATE
from tonearm_liveness.training.layers import sounding_part
from tonearm_shared.contract.liveness import LivenessResult
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.augment import gain, looped, mix

Row = dict[str, float]
Analyse = Callable[[Floats], LivenessResult]

RESAMPLES = 200
MIX_DB, MIX_SECONDS = -10, (5, 10)
CLEAR_SECONDS = 2.5  # of plain music on each side of a mixed-in crowd, so that neither edge comes free
EDGE_SECONDS = 2
OVATION_SECONDS, OVATION_DB = 5, -6


def verdict_shares(verdicts: Iterable[bool | None]) -> Row:
    calls = list(verdicts)
    return {
        "tracks": len(calls),
        "called live": calls.count(True) / len(calls),
        "called studio": calls.count(False) / len(calls),
    }


def result_shares(results: Sequence[LivenessResult]) -> Row:
    with_crowd = sum(bool(result.crowd) for result in results) / len(results)
    return verdict_shares(result.live for result in results) | {"with a crowd span": with_crowd}


def auc_with_interval(clips: pd.DataFrame, seed: int) -> Row:
    """The 95% interval resamples sources, since one source's clips stand or fall together."""
    rng, sources = np.random.default_rng(seed), list(clips.groupby("source").indices.values())
    live, scores = clips.live.to_numpy(), clips.score.to_numpy()
    picks = rng.integers(len(sources), size=(RESAMPLES, len(sources)))
    draws = (np.concatenate([sources[source] for source in pick]) for pick in picks)
    aucs = [roc_auc_score(live[rows], scores[rows]) for rows in draws if np.ptp(live[rows])]
    low, high = np.percentile(aucs, [2.5, 97.5])
    return {"tracks": len(live), "auc": roc_auc_score(live, scores), "low": low, "high": high}


def clip_metrics(clips: pd.DataFrame, scores: Floats, seed: int) -> dict[str, Row]:
    clips = clips.assign(score=scores)
    parts = {"all clips": clips}
    parts |= {f"{column} {name}": part for column in ("position", "style") for name, part in clips.groupby(column)}
    return {name: auc_with_interval(part, seed) for name, part in parts.items() if part.live.nunique() > 1}


def mix_metrics(analyse: Analyse, music: Iterable[Floats], crowds: dict[str, Floats], seed: int) -> dict[str, Row]:
    """One mix for each clip. The level is that of the crowd's RMS beside the music's over the same span."""
    rng, clear, rows = np.random.default_rng(seed), int(CLEAR_SECONDS * RATE), []
    for clip, name in zip(music, cycle(crowds)):
        length = min(int(rng.uniform(*MIX_SECONDS) * RATE), len(clip) - 2 * clear - 1)
        first = int(rng.integers(clear, len(clip) - clear - length))
        mixed = mix(clip[first : first + length], looped(sounding_part(crowds[name]), length), -MIX_DB)
        spans = analyse(np.r_[clip[:first], mixed, clip[first + length :]]).crowd
        start, end = first / RATE, (first + length) / RATE
        found = any(span.start < end and span.end > start for span in spans)
        edges = any(max(abs(span.start - start), abs(span.end - end)) <= EDGE_SECONDS for span in spans)
        rows.append({"crowd": name, "found": found, f"edges within {EDGE_SECONDS} s": edges})
    table = pd.DataFrame(rows).set_index("crowd")
    parts = {"all": table, **dict(iter(table.groupby("crowd")))}
    return {name: {"mixes": len(part), **part.mean().to_dict()} for name, part in parts.items()}


def song_metrics(analyse: Analyse, songs: Iterable[Floats], crowds: dict[str, Floats]) -> dict[str, Row]:
    plain, with_ovation = [], []
    for number, (song, crowd) in enumerate(zip(songs, cycle(crowds.values()))):
        ovation = looped(sounding_part(crowd), OVATION_SECONDS * RATE) * song.std() * gain(OVATION_DB)
        plain.append(analyse(song))
        with_ovation.append(analyse(np.r_[ovation, song] if number % 2 else np.r_[song, ovation]))
    return {"whole studio songs": result_shares(plain), "with a crowd before or after": result_shares(with_ovation)}
