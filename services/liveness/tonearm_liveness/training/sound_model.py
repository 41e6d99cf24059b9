"""Builds the model for sound."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from tonearm_liveness.engine import SOUND_MODEL
from tonearm_liveness.features import MARGIN, spectrogram
from tonearm_liveness.sound import GOLDEN, NETWORK, WEIGHING
from tonearm_liveness.training.calibration import cues_of, fit_weighing, out_of_fold
from tonearm_liveness.training.folds import auc_with_interval
from tonearm_liveness.training.layers import applause_layers
from tonearm_liveness.training.network import CrowdNetwork, fit_network, golden_answers, to_onnx
from tonearm_liveness.training.pairs import Pairs
from tonearm_liveness.training.probe import probe
from tonearm_liveness.training.sounds import library_music, real_clips, training_sounds
from tonearm_shared.models.cards import Card, write_model
from tonearm_shared.models.onnx import open_session

FIRST_RATE, SECOND_RATE = 4e-3, 1.5e-3  # of learning


@dataclass(frozen=True)
class Recipe:
    data: Path
    debian: Path | None
    tracks: Path | None
    batches: int
    seed: int
    bfloat16: bool

    @property
    def command(self) -> str:
        extras = " --debian DEBIAN" * bool(self.debian) + " --tracks MUSIC" * bool(self.tracks)
        extras += " --bfloat16" * self.bfloat16
        return f"tonearm train liveness --data DATA{extras} --part sound --batches {self.batches} --seed {self.seed}"


def crowd_network(recipe: Recipe, checkpoint: Path | None, report: Callable[[str], None]) -> CrowdNetwork:
    """A long round on crowds of all kinds, then a short one in which half of the crowds only clap."""
    sounds = training_sounds(recipe.data, recipe.debian, recipe.tracks)
    torch.manual_seed(recipe.seed)
    network = CrowdNetwork()
    if checkpoint and checkpoint.exists():
        network.load_state_dict(torch.load(checkpoint, weights_only=True))
    else:
        rng = np.random.default_rng(recipe.seed)
        fit_network(network, Pairs(sounds, rng), recipe.batches, FIRST_RATE, recipe.bfloat16, report)
        if checkpoint:
            torch.save(network.state_dict(), checkpoint)

    # Seeded afresh, so that the result is the same with and without a checkpoint.
    torch.manual_seed(recipe.seed + 1)
    pairs = Pairs(sounds, np.random.default_rng(recipe.seed + 1))
    pairs.crowds += applause_layers(pairs.rng, sounds, len(pairs.crowds))
    fit_network(network, pairs, recipe.batches // 8, SECOND_RATE, recipe.bfloat16, report)
    return network


def build_sound_model(recipe: Recipe, network: CrowdNetwork, out: Path) -> Card:
    exported = to_onnx(network)
    session, clips = open_session(exported), real_clips(recipe.data)
    labelled, studio = cues_of(session, clips.path), cues_of(session, library_music(recipe.data, recipe.tracks))
    weighing = fit_weighing(clips[clips.may_fit], labelled[clips.may_fit], studio)
    scores = out_of_fold(clips, labelled, studio, recipe.seed)
    figures = auc_with_interval(clips.assign(score=scores), recipe.seed)
    live = clips[clips.live == 1]
    card = Card(
        name=SOUND_MODEL,
        method="A convolutional network (PyTorch) finds crowds and halls. It is trained on pairs: the same studio "
        "music with and without them. The odds of two signs, fitted on real clips, give the probability: the clearest "
        "crowd, and a logistic regression on the track's mean of the network's 48 textures.",
        data="Music from the training splits of GTZAN, MER 4Q, Emotify and FMA, and from Debian's games; crowds, "
        "noise, speech and room responses from free collections; synthetic applause and cheers; "
        f"{len(clips)} real live and studio clips, model-labelled from their tags and sources.",
        licence="Non-commercial: some of the training audio is for research only, or under CC BY-NC-SA.",
        figures={"real clips, five folds by artist": {name: round(float(value), 3) for name, value in figures.items()}},
        limits=f"The real test is small: {live.track.nunique()} live tracks by {live.artist.nunique()} artists, "
        "whose style and source partly give the label away. Weights and regularisation are fitted inside each fold, "
        "but the design was chosen among several with all the clips in view. Trust the interval (low to high), not "
        "the AUC. A concert with no clear audience mostly gets no verdict, and a dry recording from the mixing desk "
        "can be called studio. A crowd dubbed onto a studio track can be called live. The second round of training "
        "was added after the held-out crowds showed that plain applause was missed, so their figures run high.",
        command=recipe.command,
    )
    golden = golden_answers(network, spectrogram(np.pad(probe(), MARGIN)))
    with write_model(out, card) as folder:
        (folder / NETWORK).write_bytes(exported)
        (folder / WEIGHING).write_text(weighing.model_dump_json(indent=2) + "\n")
        (folder / GOLDEN).write_text(json.dumps(golden) + "\n")
    return card
