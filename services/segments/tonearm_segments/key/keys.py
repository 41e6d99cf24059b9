"""Key, from madmom's key network and a chromagram, weighed by a small model that treats all twelve tonics alike."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import softmax

from tonearm_segments.madmom.networks import key_network
from tonearm_segments.network import Network
from tonearm_segments.spectra.pitch import LOWEST_NOTE, OCTAVES, PITCH_FRAME, chroma, whiten
from tonearm_segments.spectra.spectrogram import RATE, Spectrogram
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.dsp.chunks import chunks
from tonearm_shared.dsp.filterbanks import semitone_filters

MAJOR = ("C", "Db", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
MINOR = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "G#", "A", "Bb", "B")
KEYS = (*(f"{tonic} major" for tonic in MAJOR), *(f"{tonic} minor" for tonic in MINOR))
FRAME_SECONDS = 0.4  # twice madmom's, which halves the work and scores the same
FRAMES_PER_STEP = 8  # the network pools time by this much
STEP_SECONDS = FRAME_SECONDS * FRAMES_PER_STEP
CHUNK_STEPS, CONTEXT_STEPS = 80, 4
A_ABOVE_C = 9  # madmom's classes start at A
REGISTERS = (12, 24)  # semitones at which bass, tenor and treble part
MIN_CONFIDENCE = 0.2
MIN_TONALITY = 0.11  # noise and drums stay below it


@dataclass(frozen=True)
class Key:
    name: str
    confidence: float

    @property
    def camelot(self) -> str:
        minor, tonic = divmod(KEYS.index(self.name), 12)
        fifths = 7 * (tonic + 3 * minor)  # a minor key shares its relative major's number, and C major is 8B
        return f"{(fifths + 7) % 12 + 1}{'BA'[minor]}"


class KeyActivations:
    def __init__(self, cache: Path) -> None:
        self._spectrogram = Spectrogram.like_madmom(8192, 24, 65, 2100)
        self._semitones = Spectrogram(PITCH_FRAME, semitone_filters(RATE, PITCH_FRAME, LOWEST_NOTE, 12 * OCTAVES))
        self._network = key_network(cache)

    def __call__(self, recording: Recording) -> Floats:
        """(steps, 5, 12) by pitch class: the network's major and minor logits, then chroma in three registers."""
        parts = []
        for steps, core in chunks(max(1, round(recording.duration / STEP_SECONDS)), CHUNK_STEPS, CONTEXT_STEPS):
            seconds = np.arange(steps.start * FRAMES_PER_STEP, steps.stop * FRAMES_PER_STEP) * FRAME_SECONDS
            logits = self._network(np.log10(1 + self._spectrogram.at(recording, seconds))[None]).T.reshape(-1, 2, 12)
            notes = whiten(np.log1p(self._semitones.at(recording, seconds + FRAME_SECONDS / 2)))
            notes = notes.reshape(len(logits), FRAMES_PER_STEP, -1).mean(axis=1)
            registers = np.stack([chroma(part) for part in np.split(notes, REGISTERS, axis=1)], axis=1)
            parts.append(np.concatenate([np.roll(logits, A_ABOVE_C, axis=2), registers], axis=1)[core])
        return np.concatenate(parts)


def key_features(activations: Floats) -> Floats:
    """(24, features): a span's mean activations as seen from each tonic, with separate columns for major and minor."""
    mean = activations.mean(axis=0)
    logits, profiles = mean[:2] - mean[:2].mean(), mean[2:] - mean[2:].mean(axis=1, keepdims=True)
    profiles = profiles / (profiles.std(axis=1, keepdims=True) + 0.02)
    rotated = np.stack([np.roll(profiles, -tonic, axis=1).ravel() for tonic in range(12)])
    # A note that is missing has a weight of its own: a blues has both thirds, and a plain major key only one.
    by_mode = np.kron(np.eye(2), np.column_stack([rotated, np.minimum(rotated, 0), np.ones(12)]))
    return np.column_stack([logits.ravel(), logits[::-1].ravel(), by_mode]).astype(np.float32)


def tonality(activations: Floats) -> float:
    """How unevenly the treble's pitch classes are used from moment to moment."""
    return float(activations[:, -1].std(axis=1).mean())


def find_key(activations: Floats, start: float, end: float, network: Network) -> Key | None:
    """The key between two times in seconds, or None if no key stands out."""
    first = min(round(start / STEP_SECONDS), len(activations) - 1)
    span = activations[first : max(first + 1, round(end / STEP_SECONDS))]
    probabilities = softmax(network(key_features(span))[:, 0])
    if probabilities.max() < MIN_CONFIDENCE or tonality(span) < MIN_TONALITY:
        return None
    return Key(KEYS[probabilities.argmax()], float(probabilities.max()))
