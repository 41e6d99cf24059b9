"""Pairs of scenes: the same music as a studio would release it, and as it would sound at a concert."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from tonearm_liveness.features import RATE, STEP, WINDOW, WINDOW_STEPS
from tonearm_liveness.training import synthesis
from tonearm_liveness.training.layers import crowd_layers, decoy_layers
from tonearm_liveness.training.synthesis import log_uniform
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.augment import Ambience, at_speed, gain, mix, normalise, pick, reverberate
from tonearm_shared.training.codecs import random_round_trip

LAYER_DB = (-16, -10, 8)  # lowest, likeliest and highest level beside the music
EDGE_SHARE = 0.3  # of the music: tracks open and close with swells, ringing cymbals and fades
CODED_SHARE = 0.05  # the music and the crowds have been through a codec once already


@dataclass(frozen=True)
class Scene:
    samples: Floats  # one window of a track that is scaled to an RMS of one
    crowd: Floats  # for each step, the share of it in which a crowd sounds
    staged: bool


def envelope(rng: Generator, longest_fade_seconds: float) -> Floats:
    """A gate that opens, closes, or does both, somewhere in the scene."""
    opens, closes = [(0.15, 2), (-1, 0.4), (0.05, 0.55)][rng.integers(3)]
    opens, closes = (opens + rng.uniform(0, 0.55), closes + rng.uniform(0, 0.45))
    position = np.linspace(0, 1, WINDOW, dtype=np.float32)
    fade = log_uniform(rng, 0.03, longest_fade_seconds) * RATE / WINDOW
    inside: Floats = np.minimum(position - min(opens, closes - 0.3), closes - position)
    return np.clip(inside / fade + 0.5, 0, 1)


class SceneRenderer:
    def __init__(self, ambience: Ambience, layers: int, rng: Generator) -> None:
        self.rng, self.ambience = rng, ambience
        self.crowds, self.decoys = crowd_layers(rng, ambience, layers), decoy_layers(rng, ambience, layers)
        self.plates = [synthesis.plate(rng) for _ in ambience.rooms]
        self.halls = [*ambience.rooms.values(), *(synthesis.arena(rng) for _ in ambience.rooms)]

    def music(self, track: Floats) -> Floats:
        rng = self.rng
        speed = log_uniform(rng, 0.88, 1.2) if rng.random() < 0.4 else 1
        needed = int(WINDOW * speed)
        last = max(len(track) - needed, 0)
        start = pick([0, last], rng) if rng.random() < EDGE_SHARE else int(rng.integers(last + 1))
        music = np.resize(at_speed(track[start : start + needed].astype(np.float32), speed), WINDOW)
        if rng.random() < 0.1:  # overdrive fills the spectrum's valleys, as a crowd does
            music = normalise(np.tanh(normalise(music) * log_uniform(rng, 0.7, 4))) * music.std()
        kind = rng.random()
        if kind < 0.06:
            return np.zeros_like(music)
        return music * envelope(rng, 4) ** 2 if kind < 0.25 else music

    def on_stage(self, music: Floats) -> Floats:
        """The music in a hall, with the loudspeakers bleeding into the microphones, room noise, song and talk."""
        rng = self.rng
        bled = mix(music, np.pad(music, (int(rng.uniform(0.004, 0.05) * RATE), 0))[:WINDOW], rng.uniform(6, 20))
        if rng.random() < 0.25:
            bled = mix(bled, synthesis.singing_along(rng, music), rng.uniform(-3, 8))
        hall = mix(music, reverberate(bled, pick(self.halls, rng)), rng.uniform(-6, 8))
        hall = mix(hall, pick(self.crowds, rng), rng.uniform(22, 40))
        if rng.random() < 0.1:
            hall = mix(hall, self.ambience.talk(WINDOW, rng), rng.uniform(8, 25))
        return normalise(hall) * float(music.std())

    def layer(self, layers: Sequence[Floats], music: Floats) -> tuple[Floats, Floats]:
        """A layer at some level, and the gate that says when it sounds."""
        gate = envelope(self.rng, 1) if self.rng.random() < 0.65 else np.ones(WINDOW, np.float32)
        # Half the time the level follows this stretch of music, and otherwise the track as a whole.
        level = max(float(music.std()), 0.1) if self.rng.random() < 0.5 else 1
        return pick(layers, self.rng) * gate * (level * gain(self.rng.triangular(*LAYER_DB))), gate

    def pair(self, track: Floats) -> Iterator[Scene]:
        rng, music = self.rng, self.music(track)
        studio, live, crowd = music, music, np.zeros(WINDOW_STEPS, np.float32)
        if rng.random() < 0.15:
            studio = mix(music, reverberate(music, pick(self.plates, rng)), rng.uniform(4, 18))
        if rng.random() < 0.4:
            studio = studio + self.layer(self.decoys, music)[0]
        if staged := bool(rng.random() < 0.35 and music.any()):
            live = self.on_stage(music)
        if rng.random() < 0.1:
            live = live + self.layer(self.decoys, music)[0] * gain(-6)
        if not staged or rng.random() < 0.45:
            audience, gate = self.layer(self.crowds, music)
            live, crowd = live + audience, gate.reshape(-1, STEP).mean(axis=1)
        both = np.r_[studio, live] * gain(rng.triangular(-18, 0, 5))
        if rng.random() < CODED_SHARE:
            both = random_round_trip(both, RATE, rng)
        yield Scene(both[:WINDOW], np.zeros_like(crowd), False)
        yield Scene(both[WINDOW:], crowd, staged)
