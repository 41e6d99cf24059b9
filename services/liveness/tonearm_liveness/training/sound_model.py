"""Builds the model for sound, and measures it on sources that it was not fitted on."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from tonearm_liveness.engine import SOUND_MODEL
from tonearm_liveness.evidence import Calibration, cues, stage_features
from tonearm_liveness.sound import CALIBRATION, FORMAT, HEAD, SCREEN
from tonearm_liveness.training.dataset import training_tracks
from tonearm_liveness.training.extraction import Extracted, extract
from tonearm_liveness.training.fit import fit_head, fit_odds, fit_stage
from tonearm_liveness.training.metrics import Row, clip_metrics, verdict_shares
from tonearm_liveness.verdict import STUDIO_BY_SOUND_UP_TO, is_live
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.models.cards import Card, write_model
from tonearm_shared.models.onnx import open_session
from tonearm_shared.training.metrics import rounded

STEPS = 4000


def train_head(tracks: pd.DataFrame, extracted: Extracted, steps: int, seed: int) -> bytes:
    embeddings = extracted.scenes["embeddings"]
    crowd, staged = (extracted.scenes[name][: len(embeddings)] for name in ("crowd", "staged"))
    library = np.concatenate([extracted.tracks[row][1].values for row in np.flatnonzero(tracks.in_scenes)])
    return fit_head(embeddings, crowd, staged, library, steps, seed)


def calibrate(tracks: pd.DataFrame, extracted: Extracted, head: bytes) -> tuple[Calibration, Floats]:
    """The odds are fitted on what the stage's weights make of a source that they have not met.

    Also gives each track's probability from weights and odds that were both fitted without its source.
    """
    features = np.array([stage_features(*passes) for passes in extracted.tracks])
    differences = [stage_features(*one) - stage_features(*other) for one, other in extracted.twins]
    twins, textures = np.reshape(differences, (-1, features.shape[1])), extracted.tracks[0][0].textures.shape[1]
    session, passes = open_session(head), [*extracted.tracks, *extracted.dubbed.values()]
    rows = pd.concat([tracks, tracks.loc[list(extracted.dubbed)].assign(live=1)], ignore_index=True)
    table, probabilities = np.zeros((len(rows), 3)), np.zeros(len(rows))
    for source, left_out in rows.groupby("source").indices.items():
        stage = fit_stage(tracks[tracks.source != source], features[tracks.source != source], twins, textures)
        for row in left_out:
            activations, embeddings = passes[row]
            (close,) = session.run(None, {"embeddings": embeddings.values.astype(np.float32)})
            table[row] = cues(activations, embeddings, close[:, 0], stage(stage_features(activations, embeddings)))

    unheard = rows[~rows.in_scenes]
    for source, left_out in rows.groupby("source").indices.items():
        others = unheard[unheard.source != source]
        probabilities[left_out] = expit(list(map(fit_odds(others, table[others.index]), table[left_out])))
    stage, odds = fit_stage(tracks, features, twins, textures), fit_odds(unheard, table[unheard.index])
    return Calibration(stage=stage, odds=odds), probabilities[: len(tracks)]


def left_out_metrics(tracks: pd.DataFrame, probabilities: Floats, seed: int) -> dict[str, Row]:
    kinds = {
        "live clips": tracks.live == 1,
        "studio clips": tracks.labelled & (tracks.live == 0),
        "library": ~tracks.labelled & ~tracks.in_scenes,
    }
    verdicts = {
        f"verdicts on {kind}": verdict_shares(is_live(each, STUDIO_BY_SOUND_UP_TO) for each in probabilities[rows])
        for kind, rows in kinds.items()
    }
    return clip_metrics(tracks[tracks.labelled], probabilities[tracks.labelled], seed) | verdicts


def build_sound_model(
    data: Path, corpus: Path | None, whole: Path | None, out: Path, cache: Path, steps: int | None, seed: int
) -> Card:
    tracks, steps = training_tracks(data, corpus, whole, seed), steps or STEPS
    extracted = extract(tracks, data, cache, steps, seed)
    head = train_head(tracks, extracted, steps, seed)
    calibration, probabilities = calibrate(tracks, extracted, head)
    live, library = tracks[tracks.live == 1], tracks[~tracks.labelled]
    given = " --corpus CORPUS" * bool(corpus) + " --tracks MUSIC" * bool(whole)
    card = Card(
        name=SOUND_MODEL,
        format=FORMAT,
        method="A small convolutional network screens all of a track for crowds, and a head on the first layers of "
        "Whisper's encoder (OpenAI, MIT) examines its ends and suspects. Both learn from the same studio music with "
        "and without crowds and halls. A logistic regression weighs the clearest crowd, the sound of a stage, and "
        "how the track ends. It is fitted on real clips and on whole tracks with a dubbed audience, and measured with "
        "each source left out in turn.",
        data=f"{len(library):,} tracks of ordinary music ({', '.join(sorted(set(library.source)))}); recorded crowds, "
        f"noise, speech and rooms; synthetic applause and cheers; {tracks.labelled.sum()} real live and studio clips, "
        "model-labelled from their tags and sources.",
        licence="Non-commercial: some of the training audio is for research only, or under CC BY-NC-SA.",
        figures=rounded(left_out_metrics(tracks, probabilities, seed)),
        limits=f"The real concerts are few: {len(live)} clips by {live.artist.nunique()} artists, whose style partly "
        "gives the label away. The design was chosen with them in view, so trust the interval (low to high), not the "
        "AUC. A concert with no clear audience mostly gets no verdict, and a dry recording from the mixing desk can "
        "be called studio. A crowd dubbed onto the start or end of a studio track is called live.",
        command=f"tonearm train liveness --data DATA{given} --part sound --steps {steps} --seed {seed}",
    )
    with write_model(out, card) as folder:
        (folder / SCREEN).write_bytes(extracted.network)
        (folder / HEAD).write_bytes(head)
        (folder / CALIBRATION).write_text(calibration.model_dump_json() + "\n")
    return card
