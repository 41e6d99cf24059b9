"""Pairs of scenes: the same music as a studio would release it, and as it would sound at a concert."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from tonearm_liveness.features import MARGIN, RATE, STEP, Array, spectrogram
from tonearm_liveness.training import synthesis
from tonearm_liveness.training.codecs import through_codec
from tonearm_liveness.training.layers import SCENE, SCENE_STEPS, at_speed, crowd_layers, decoy_layers, pick
from tonearm_liveness.training.sounds import Sounds
from tonearm_liveness.training.synthesis import gain, log_uniform, unit

LAYERS = 1200  # of each kind
LAYER_DB = (-17, -10, 4)  # lowest, likeliest and highest level beside the music
CODED_SHARE = 0.06  # of batches; most of the music and crowds have been through a codec once already
HARD_WEIGHT = 8  # a clip that is always taken for a crowd is drawn this much more often


@dataclass(frozen=True)
class Batch:
    spectrograms: Array  # scenes, channels, frames, bands
    targets: Array  # scenes, (crowd, stage), steps
    clips: list[int]  # the music of each pair


def envelope(rng: Generator, longest_fade_seconds: float) -> Array:
    """A gate that opens, closes, or does both, somewhere in the scene."""
    opens, closes = [(0.15, 2), (-1, 0.4), (0.05, 0.55)][rng.integers(3)]
    opens, closes = (opens + rng.uniform(0, 0.55), closes + rng.uniform(0, 0.45))
    if closes - opens < 0.3:
        opens = closes - 0.3
    position = np.linspace(0, 1, SCENE, dtype=np.float32)
    fade = log_uniform(rng, 0.03, longest_fade_seconds) * RATE / SCENE
    return np.clip(np.minimum(position - opens, closes - position) / fade + 0.5, 0, 1)


class Pairs:
    def __init__(self, sounds: Sounds, rng: Generator) -> None:
        self.rng, self.sounds = rng, sounds
        self.crowds = crowd_layers(rng, sounds, LAYERS)
        self.decoys = decoy_layers(rng, sounds, LAYERS)
        self.plates = [synthesis.plate(rng) for _ in range(30)]
        self.halls = sounds.rooms + [synthesis.arena(rng) for _ in sounds.rooms]
        self.alarms = np.full(len(sounds.music), 0.1)

    def note_alarms(self, clips: list[int], alarms: Array) -> None:
        """Remember how much the studio halves sounded like a crowd, so that hard music comes up more often."""
        self.alarms[clips] += 0.3 * (alarms - self.alarms[clips])

    def music(self, clip: Array) -> Array:
        speed = log_uniform(self.rng, 0.88, 1.25) if self.rng.random() < 0.6 else 1
        needed = int(SCENE * speed) + RATE // 100
        start = self.rng.integers(max(len(clip) - needed, 1))
        music = np.resize(at_speed(clip[start : start + needed], speed), SCENE)
        if self.rng.random() < 0.2:
            music = self.thickened(music)
        kind = self.rng.random()
        if kind < 0.06:
            return np.zeros_like(music)
        return music * envelope(self.rng, 4) ** 2 if kind < 0.22 else music

    def thickened(self, music: Array) -> Array:
        """Overdriven, or doubled as by a choir. Both fill the spectrum's valleys, as a crowd does."""
        if self.rng.random() < 0.6:
            thick = np.tanh(unit(music) * log_uniform(self.rng, 0.7, 4))
        else:
            voices = [np.resize(at_speed(music, self.rng.uniform(0.985, 1.015)), SCENE) for _ in range(2)]
            thick = music + voices[0] + voices[1]
        return unit(thick) * float(np.std(music))

    def on_stage(self, music: Array) -> Array:
        """The music in a hall, with the loudspeakers bleeding into the microphones, room noise, song and talk."""
        rng, level = self.rng, float(np.std(music))
        delay = int(rng.uniform(0.004, 0.05) * RATE)
        bled = music + np.pad(music, (delay, 0))[:SCENE] * gain(rng.uniform(-20, -6))
        if rng.random() < 0.25:
            bled = unit(bled) + synthesis.singing_along(rng, music) * gain(rng.uniform(-8, 3))
        hall = unit(unit(music) + synthesis.reverberate(bled, pick(rng, self.halls), 10) * gain(rng.uniform(-8, 8)))
        hall += pick(rng, self.crowds) * gain(rng.uniform(-40, -22))
        if rng.random() < 0.15:
            talk = pick(rng, self.sounds.speech)[:SCENE]
            hall[: len(talk)] += talk * gain(rng.uniform(-25, -8))
        return hall * level

    def layer(self, layers: list[Array], music: Array) -> tuple[Array, Array]:
        """A layer at some level, and the gate that says when it sounds."""
        gate = envelope(self.rng, 1) if self.rng.random() < 0.65 else np.ones(SCENE, np.float32)
        # Half the time the level follows this stretch of music, and otherwise the clip as a whole.
        level = max(float(np.std(music)), 0.1) if self.rng.random() < 0.5 else 1
        return pick(self.rng, layers) * gate * (level * gain(self.rng.triangular(*LAYER_DB))), gate

    def pair(self, clip: Array) -> tuple[list[Array], Array]:
        rng, music = self.rng, self.music(clip)
        targets = np.zeros((2, 2, SCENE_STEPS), np.float32)
        studio = live = music
        if rng.random() < 0.15:
            wet = synthesis.reverberate(music, pick(rng, self.plates), rng.uniform(-18, -4))
            studio = wet * float(np.std(music))
        if rng.random() < 0.4:
            studio = studio + self.layer(self.decoys, music)[0]
        staged = rng.random() < 0.35 and music.any()
        if staged:
            live, targets[1, 1] = self.on_stage(music), 1
        if rng.random() < 0.1:
            live = live + self.layer(self.decoys, music)[0] * gain(-6)
        if not staged or rng.random() < 0.45:
            crowd, gate = self.layer(self.crowds, music)
            live, targets[1, 0] = live + crowd, gate.reshape(-1, STEP).mean(axis=1)
        return [studio, live], targets

    def batch(self, pairs: int) -> Batch:
        weights = 1 + HARD_WEIGHT * self.alarms
        clips = self.rng.choice(len(weights), pairs, p=weights / weights.sum()).tolist()
        made = [self.pair(self.sounds.music[clip]) for clip in clips]
        # Serving scales a whole track to an RMS of one, so its quiet passages come in far lower.
        scenes = np.array([scene * gain(self.rng.triangular(-22, 0, 6)) for both, _ in made for scene in both])
        if self.rng.random() < CODED_SHARE:
            scenes = through_codec(self.rng, scenes.ravel()).reshape(scenes.shape)
        spectrograms = [spectrogram(np.pad(scene, MARGIN, mode="reflect")) for scene in scenes.astype(np.float32)]
        return Batch(np.array(spectrograms), np.concatenate([targets for _, targets in made]), clips)
