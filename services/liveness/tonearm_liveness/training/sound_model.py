"""Builds the model for sound, and measures it on sources that it was not fitted on."""

from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from tonearm_liveness.crowd import crowd_spans
from tonearm_liveness.encoder import examine, head_features
from tonearm_liveness.engine import SOUND_MODEL
from tonearm_liveness.evidence import CUES, Calibration, cues, is_whole, span_logits, stage_features
from tonearm_liveness.features import STEP_SECONDS
from tonearm_liveness.sound import CALIBRATION, FORMAT, HEAD, SCREEN
from tonearm_liveness.training.dataset import training_tracks
from tonearm_liveness.training.extraction import Extracted, extract, train_screen
from tonearm_liveness.training.fit import fit_head, fit_odds, fit_stage
from tonearm_liveness.training.metrics import Row, auc_with_interval, clip_metrics, verdict_shares
from tonearm_liveness.training.recordings import whole_recordings
from tonearm_liveness.verdict import BY_SOUND, is_live
from tonearm_shared.models.cards import Card, write_model
from tonearm_shared.models.onnx import open_session
from tonearm_shared.training.metrics import rounded

STEPS = 4000
HEAD_STEPS = 0.625  # for each of the screen's: any longer, and it learns the scenes by heart


def train_head(tracks: pd.DataFrame, extracted: Extracted, steps: int, seed: int) -> bytes:
    scenes = extracted.scenes
    features = np.concatenate([scenes["embeddings"], scenes["textures"]], axis=2)
    library = np.concatenate([head_features(*extracted.tracks[row]) for row in np.flatnonzero(tracks.in_scenes)])
    return fit_head(features, scenes["crowd"], scenes["staged"], library, ceil(HEAD_STEPS * steps), seed)


def calibrate(tracks: pd.DataFrame, extracted: Extracted, head: bytes) -> tuple[Calibration, pd.DataFrame]:
    """The odds are fitted on what the stage's weights make of a source that they have not met.

    Also gives the tracks that are not in scenes, with `crowd` and a `probability` that was fitted without their source.
    """
    tracks = tracks.assign(whole=[is_whole(activations) for activations, _ in extracted.tracks])
    features = np.array([stage_features(*passes) for passes in extracted.tracks])
    differences = [stage_features(*one) - stage_features(*other) for one, other in extracted.twins]
    twins, textures = np.reshape(differences, (-1, features.shape[1])), extracted.tracks[0][0].textures.shape[1]
    session, passes = open_session(head), [*extracted.tracks, *extracted.dubbed.values()]
    dubbed = tracks.loc[list(extracted.dubbed)].assign(live=1, labelled=False)
    rows = pd.concat([tracks, dubbed], ignore_index=True).query("~in_scenes").assign(crowd=False, probability=0.0)
    table = np.zeros((len(passes), len(CUES)))
    for source, left_out in rows.groupby("source"):
        stage = fit_stage(tracks[tracks.source != source], features[tracks.source != source], twins, textures)
        for row in left_out.index:
            activations, embeddings = passes[row]
            close = examine(session, activations, embeddings)
            table[row] = cues(activations, embeddings, close, stage(stage_features(activations, embeddings)))
            logits = span_logits(activations, embeddings, close)
            rows.loc[row, "crowd"] = bool(crowd_spans(logits, len(logits) * STEP_SECONDS))

    for source, left_out in rows.groupby("source"):
        others = rows[rows.source != source]
        odds = fit_odds(others, table[others.index])
        rows.loc[left_out.index, "probability"] = expit(list(map(odds, table[left_out.index])))
    stage, odds = fit_stage(tracks, features, twins, textures), fit_odds(rows, table[rows.index])
    return Calibration(stage=stage, odds=odds), rows[rows.index < len(tracks)]


def left_out_metrics(tracks: pd.DataFrame, seed: int) -> dict[str, Row]:
    clips, whole = tracks[tracks.labelled & (tracks.position != "whole")], tracks[tracks.whole]
    metrics = clip_metrics(clips, clips.probability.to_numpy(), seed)
    if whole.live.nunique() > 1:
        metrics["whole tracks"] = auc_with_interval(whole.assign(score=whole.probability), seed)
    kind = tracks.live.map({0: "studio ", 1: "live "}) + tracks.whole.map({False: "excerpts", True: "whole tracks"})
    for name, rows in tracks.groupby(kind):
        calls = (is_live(each, BY_SOUND, crowd=crowd) for each, crowd in zip(rows.probability, rows.crowd, strict=True))
        metrics[f"verdicts on {name}"] = verdict_shares(calls) | {"with a crowd span": rows.crowd.mean()}
    return metrics


class Sources(NamedTuple):
    """What the options of the same names give."""

    data: Path
    corpus: Path | None
    tracks: Path | None
    clones: Path | None
    screen: Path | None


def build_sound_model(sources: Sources, out: Path, cache: Path, steps: int | None, seed: int) -> Card:
    recordings = whole_recordings(sources.clones, cache) if sources.clones else None
    tracks, steps = training_tracks(sources.data, sources.corpus, sources.tracks, recordings, seed), steps or STEPS
    network = sources.screen.read_bytes() if sources.screen else train_screen(tracks, sources.data, cache, steps, seed)
    extracted = extract(tracks, network, sources.data, cache, steps, seed)
    head = train_head(tracks, extracted, steps, seed)
    calibration, left_out = calibrate(tracks, extracted, head)
    live, library = tracks[tracks.live == 1], tracks[~tracks.labelled]
    given = "".join(f" --{name} {name.upper()}" for name, path in sources._asdict().items() if path)
    card = Card(
        name=SOUND_MODEL,
        format=FORMAT,
        method="A small convolutional network screens all of a track for crowds, and a head on the first layers of "
        "Whisper's encoder (OpenAI, MIT) examines its ends and suspects. Both learn from the same studio music with "
        "and without crowds and halls. A logistic regression weighs the clearest crowd, the sound of a stage, and "
        "how the track ends. It is fitted on real clips, whole concerts and tracks with a dubbed audience, and "
        "measured with each source left out in turn.",
        data=f"{len(library):,} tracks of ordinary music ({', '.join(sorted(set(library.source)))}); recorded crowds, "
        f"noise, speech and rooms; synthetic applause and cheers; {tracks.labelled.sum()} real live and studio clips "
        "and whole recordings, model-labelled from their tags and sources.",
        licence="Non-commercial: some of the training audio is for research only, or under CC BY-NC-SA.",
        figures=rounded(left_out_metrics(left_out, seed)),
        limits=f"The real concerts are few: {len(live)} clips and tracks by {live.artist.nunique()} artists, whose "
        "style partly gives the label away. The design was chosen with them in view, so trust the interval (low to "
        "high), not the AUC. A concert with no clear audience mostly gets no verdict, and a dry recording from the "
        "mixing desk can be called studio. A crowd dubbed onto the start or end of a studio track can be called live.",
        command=f"tonearm train liveness{given} --part sound --steps {steps} --seed {seed}",
    )
    with write_model(out, card) as folder:
        (folder / SCREEN).write_bytes(network)
        (folder / HEAD).write_bytes(head)
        (folder / CALIBRATION).write_text(calibration.model_dump_json() + "\n")
    return card
