"""Random sequenced music, for what the recordings hold too little of: waltzes, slow pieces and bare drum machines."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
from numpy.random import Generator

from tonearm_segments.spectra.spectrogram import RATE
from tonearm_segments.training.rhythm.clips import Clip
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.augment import coloured_noise, gain, mix, normalise, pick, reverberate

SYNTHETIC = "synthetic"
SECONDS = 24
SCALE = np.array([0, 2, 4, 5, 7, 9, 11])
# Beats to the bar, and the range of BPM.
STYLES = {
    "backbeat": (4, 68, 185),
    "two-step": (4, 158, 182),
    "four to the floor": (4, 100, 185),
    "waltz": (3, 84, 200),
    "chorale": (4, 58, 104),
}


def noise(seconds: float, rng: Generator, db_per_octave: float) -> Floats:
    return normalise(coloured_noise(round(seconds * RATE), RATE, rng, db_per_octave))


def drum_kit(rng: Generator) -> list[Floats]:
    """Kick, snare and hi-hat."""
    time = np.arange(round(0.3 * RATE)) / RATE
    sweep = rng.uniform(40, 70) * time + rng.uniform(0.5, 5) * (1 - np.exp(-time * rng.uniform(20, 80)))
    kick = np.sin(2 * np.pi * sweep) + rng.uniform(0, 0.3) * noise(0.3, rng, -3) * np.exp(-200 * time)
    snare = 0.4 * noise(0.3, rng, rng.uniform(-3, 1)) + 0.3 * np.sin(2 * np.pi * rng.uniform(150, 260) * time)
    sounds = (kick, 8, 30), (snare, 12, 40), (0.12 * noise(0.3, rng, rng.uniform(3, 9)), 30, 120)
    return [sound * np.exp(-time * rng.uniform(*decay)) * gain(rng.normal(0, 3)) for sound, *decay in sounds]


class Instrument:
    """Plucked or bowed, with random overtones."""

    def __init__(self, rng: Generator, level: float) -> None:
        bowed = rng.random() < 0.4
        self._attack, self._decay = (
            rng.uniform((0.02, 0), (0.12, 0.5)) if bowed else rng.uniform((0.002, 0.5), (0.01, 7))
        )
        overtones = np.arange(1, rng.integers(4, 14))
        amplitudes = rng.uniform(0.3, 1, len(overtones)) / overtones ** rng.uniform(0.7, 2)
        self._cycle = (
            level * gain(rng.normal(0, 3)) * amplitudes @ np.sin(np.outer(overtones, np.arange(512)) * np.pi / 256)
        )
        self._vibrato, self._release = bowed * rng.uniform(0, 2e-4), rng.uniform(0.01, 0.2)
        self.note = cache(self._note)

    def _note(self, pitch: float, seconds: float) -> Floats:
        time = np.arange(round((seconds + self._release) * RATE)) / RATE
        cycles = 440 * 2 ** ((pitch - 69) / 12) * (time + self._vibrato * np.sin(35 * time))
        envelope = np.minimum(1, np.minimum(time / self._attack, (time[-1] - time) / self._release))
        return np.asarray(self._cycle[(cycles * 512).astype(int) % 512] * envelope * np.exp(-self._decay * time))


def patterns(style: str, rng: Generator) -> Sequence[Sequence[float]]:
    """The beats of the bar on which kick, snare, hi-hat, bass and chords play."""
    quarters, eighths, sixteenths = ([at / parts for at in range(4 * parts)] for parts in (1, 2, 4))
    if style == "waltz":
        drums = ([0], pick([[1, 2], [2], []], rng), pick([quarters[:3], eighths[:6]], rng))
        return *(drums if rng.random() < 0.25 else ([], [], [])), [0], pick([[1, 2], [1, 2], [0, 1, 2]], rng)
    if style == "chorale":
        return [], [], [], pick([quarters, quarters, [0, 2]], rng), pick([eighths, eighths, quarters], rng)
    kicks = {"four to the floor": [quarters], "two-step": [[0, 2.5], [0, 2.5], [0, 1.5, 2.5], [0, 0.5, 2.5], [0, 1.75]]}
    kick = pick(kicks.get(style, [[0, 2], [0, 2, 2.5], [0, 1.5, 2], [0, 2.5], [0, 0.75, 2], [0, 1.5, 3.5]]), rng)
    hats = pick([eighths, eighths, sixteenths, eighths[1::2]], rng)
    return (
        kick,
        [1, 3],
        hats,
        pick([kick, [0], eighths, eighths[1::2]], rng),
        pick([[0], [0], quarters, eighths[1::2]], rng),
    )


def perform(style: str, bpm: float, start: float, seed: Sequence[int]) -> Floats:
    rng, beats, beat = np.random.default_rng(seed), STYLES[style][0], 60 / bpm
    *drums, bass_at, chords_at = patterns(style, rng)
    kit, (bass, chords, lead) = drum_kit(rng), (Instrument(rng, level) for level in (0.3, 0.09, 0.18))
    tonic, sings = rng.uniform(-0.2, 0.2) + rng.integers(33, 45), not drums[0] or rng.random() < 0.5
    chord_beats = pick([1, 1, 2], rng) if style == "chorale" else beats * pick([1, 1, 2, 4], rng)
    degrees, rests = np.cumsum(rng.choice([1, 3, 3, 4, 4, 5], 128)) % 7, rng.random(32) < 0.15
    jitter = 0 if drums[0] else rng.uniform(0, 0.012)
    sound = np.zeros((SECONDS + 12) * RATE)

    def play(samples: Floats, at: float) -> None:
        first = max(0, round((start + at * beat + rng.normal(0, jitter) + 4) * RATE))
        sound[first : first + len(samples)] += samples[: max(0, len(sound) - first)] * gain(rng.normal(0, 100 * jitter))

    def pitch(at: float, steps: int) -> float:
        octave, degree = divmod(int(degrees[int(at // chord_beats)]) + steps, 7)
        return float(tonic + 12 * octave + SCALE[degree])

    for bar in range(0, int((SECONDS - start) / beat) + 1, beats):
        for drum, times in zip(kit, drums, strict=True):
            for at in [] if rests[bar // 16] else times:
                play(drum, bar + at)
        for at in bass_at:
            play(bass.note(pitch(bar + at, 0), 0.9 * beat * beats / len(bass_at)), bar + at)
        for index, at in enumerate(chords_at):
            for steps in [7 + 2 * (index % 3)] * 2 if len(chords_at) > 4 else (7, 9, 11):
                play(
                    chords.note(pitch(bar + at, steps + 7 * (style == "waltz")), 0.8 * beat * beats / len(chords_at)),
                    bar + at,
                )
        at, lengths = 0.0, pick([[1, 1, 2], [1, 2, 3], [0.5, 0.5, 1], [0.25, 0.5] if bpm < 100 else [1]], rng)
        while sings and at < beats:
            length = min(pick(lengths, rng), beats - at if at % 1 == 0 else -at % 1)
            play(lead.note(pitch(bar + at, 14 + pick([0, 2, 4, 7], rng) + (at % 1 > 0)), 0.9 * length * beat), bar + at)
            at += length
    dry = sound[4 * RATE : (SECONDS + 4) * RATE].astype(np.float32)
    room = noise(1, rng, -2) * np.exp(-np.arange(RATE) / RATE * rng.uniform(4, 20))
    return 0.1 * normalise(mix(dry, reverberate(dry, room), rng.uniform(0, 40 if drums[0] else 15)))


def drone(seed: Sequence[int]) -> Floats:
    """A drone in noise, which has no beat."""
    rng = np.random.default_rng(seed)
    tones = np.sin(np.outer(np.arange(SECONDS * RATE) / RATE, rng.uniform(300, 4000, rng.integers(1, 5)))).sum(axis=1)
    return 0.1 * normalise(mix(noise(SECONDS, rng, rng.uniform(-6, 1)), tones, rng.uniform(-70, 50)))


def tick(beats: Floats, seed: Sequence[int]) -> Floats:
    """One short sound on each beat and nothing between, though the first of every four may be louder."""
    rng, time = np.random.default_rng(seed), np.arange(RATE // 5) / RATE
    burst = pick([np.sin(time * rng.uniform(2000, 15000)), noise(0.2, rng, rng.uniform(-3, 3))], rng)
    click = pick([burst * np.exp(-time * rng.uniform(30, 600))] * 2 + [pick(drum_kit(rng), rng)], rng)
    sound, accent = np.zeros((SECONDS + 1) * RATE), pick([1, 1, 2], rng)
    for count, at in enumerate(np.round(beats * RATE).astype(int)):
        sound[at : at + len(click)] += click * (1 if count % 4 else accent)
    return 0.1 * normalise(sound[: SECONDS * RATE])


def metronomes(count: int, seed: int) -> list[Clip]:
    clips = []
    for number, bpm in enumerate(np.geomspace(50, 240, count).tolist()):
        name, beats = f"metronome-{seed}-{count}-{number}", np.arange(0, SECONDS, 60 / bpm)
        clips.append(Clip(name, partial(tick, beats, (seed, number)), SYNTHETIC, name, "train", beats, tempo=bpm))
    return clips


def synthetic_clips(count: int, seed: int) -> list[Clip]:
    rng, clips = np.random.default_rng(seed), []
    for number in range(count):
        name, style = f"{SYNTHETIC}-{seed}-{number}", pick([*STYLES, "waltz"], rng)
        per_bar, slowest, fastest = STYLES[style]
        bpm = float(rng.uniform(slowest, fastest))
        start = -rng.uniform(0, per_bar) * 60 / bpm
        beats = np.arange(start, SECONDS, 60 / bpm)
        beats, downbeats = (times[times >= 0] for times in (beats, beats[::per_bar]))
        decode = partial(perform, style, bpm, start, (seed, number))
        clips.append(Clip(name, decode, SYNTHETIC, name, "train", beats, downbeats, bpm))
    return clips
