"""Synthetic music whose beats, key and form are known."""

import numpy as np

from tests.media import pcm_wav
from tonearm_segments.spectra.spectrogram import RATE

# A part is its four chords, as semitones above the tonic, its number of overtones, and whether it has hi-hats.
PARTS = {
    "verse": (((0, 4, 7), (5, 9, 12), (0, 4, 7), (7, 11, 14)), 3, False),
    "chorus": (((9, 12, 16), (5, 9, 12), (7, 11, 14), (12, 16, 19)), 8, True),
}
BARS_PER_PART = 8
PROGRESSION = ((62, 3), (58, 4), (65, 4), (60, 4))  # each chord's root and third


def noise(seconds, seed=0):
    return np.random.default_rng(seed).standard_normal(round(seconds * RATE), np.float32)


def clicks(bpm, seconds):
    since_beat = np.arange(round(seconds * RATE)) / RATE % (60 / bpm)
    return 0.3 * noise(seconds) * np.exp(-200 * since_beat)


def tone(notes, overtones, seconds):
    time = np.arange(round(seconds * RATE)) / RATE
    partials = ((440 * 2 ** ((note - 69) / 12) * k, k) for note in notes for k in range(1, overtones + 1))
    return sum(np.sin(2 * np.pi * hz * time) / k for hz, k in partials)


def bar(chord, overtones, hats, bpm, beats, tonic):
    beat = 60 / bpm
    time = np.arange(round(beats * beat * RATE)) / RATE
    since, count = time % beat, time // beat
    hiss = noise(beats * beat)
    sound = 0.12 * tone([tonic + note for note in chord], overtones, beats * beat) * np.exp(-2 * since)
    sound += 0.12 * tone([tonic - 24 + chord[0]], 3, beats * beat) * np.exp(-time)
    sound += 0.5 * np.sin(2 * np.pi * 55 * since) * np.exp(-40 * since) * (count % (2 if beats == 4 else 3) == 0)
    sound += 0.15 * hiss * np.exp(-30 * since) * (count % 2 == 1 if beats == 4 else count > 0)
    return sound + hats * 0.08 * np.diff(hiss, prepend=0) * np.exp(-40 * (time % (beat / 2)))


def song(form, bpm=120, beats=4, tonic=60):
    """Eight bars of each part that `form` names, in the major key of the MIDI note `tonic`."""
    phrases = {
        name: np.concatenate([bar(chord, *PARTS[name][1:], bpm, beats, tonic) for chord in PARTS[name][0]])
        for name in set(form.split())
    }
    return 0.3 * np.concatenate([np.tile(phrases[name], BARS_PER_PART // 4) for name in form.split()]).astype(
        np.float32
    )


def house(form, bpm=128):
    """Sixteen bars of each part: `thin` is a pad with hi-hats, and `full` adds a kick on every beat, claps and bass."""
    beat = 60 / bpm
    time = np.arange(round(4 * beat * RATE)) / RATE
    since, offbeat, hiss = time % beat, (time + beat / 2) % beat, noise(4 * beat)
    drums = np.sin(2 * np.pi * (50 * since + 3 * (1 - np.exp(-35 * since)))) * np.exp(-14 * since)
    drums += 0.3 * hiss * np.exp(-25 * since) * (time // beat % 2)
    hats = 0.1 * np.diff(hiss, prepend=0) * np.exp(-50 * offbeat)
    bars = {"thin": [], "full": []}
    for chord in PARTS["chorus"][0]:
        bars["thin"].append(hats + 0.04 * tone([60 + note for note in chord], 4, 4 * beat))
        bars["full"].append(bars["thin"][-1] + drums + 0.3 * tone([24 + chord[0]], 4, 4 * beat) * np.exp(-8 * offbeat))
    return 0.4 * np.concatenate([np.concatenate(bars[name] * 4) for name in form.split()]).astype(np.float32)


def wav(samples):
    return pcm_wav(samples, RATE)


def groove(bpm, bars, kick=(), snare=(), hat=()):
    """A drum machine over four chords. Each drum is given the sixteenths of the bar that it plays on."""
    time, seconds = np.arange(RATE // 4) / RATE, 240 / bpm
    drums = (
        (kick, np.sin(2 * np.pi * (55 * time + 2 * (1 - np.exp(-50 * time)))) * np.exp(-18 * time)),
        (snare, 0.5 * noise(1)[: len(time)] * np.exp(-25 * time)),
        (hat, 0.1 * np.diff(noise(1, 1)[: len(time) + 1]) * np.exp(-80 * time)),
    )
    chords = [0.05 * tone([root - 24, root, root + third, root + 7], 4, seconds) for root, third in PROGRESSION]
    sound = np.zeros(round((bars + 1) * seconds * RATE))
    for bar in range(bars):
        for steps, samples in (*drums, ([0], chords[bar % 4] * np.linspace(1, 0.3, len(chords[0])))):
            for step in steps:
                at = round((bar + step / 16) * seconds * RATE)
                sound[at : at + len(samples)] += samples
    return 0.5 * sound[: round(bars * seconds * RATE)]
