"""Further training clips: bars of three cut from bars of four, and clips that madmom labels."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tonearm_segments.madmom.activations import MadmomActivations
from tonearm_segments.rhythm.activations import BEAT, FPS
from tonearm_segments.rhythm.beats import track
from tonearm_segments.rhythm.periodicity import PERIODS, TempoPrior
from tonearm_segments.rhythm.tempo import fit_tempo
from tonearm_segments.spectra.spectrogram import RATE
from tonearm_segments.training.rhythm.clips import Clip, source
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.cache import cached
from tonearm_shared.training.corpus import read_corpus

IN_THREE, DANCE, UNLABELLED = "in three", "dance", "unlabelled"
EXCERPT_SECONDS = 30
SPLICE_LEAD_SECONDS = 0.03  # so that a beat keeps its attack
TEACHERS = (7, 1, 4)  # of madmom's eight networks
# A style of dance music has its tempo, which settles the level at which madmom's beats are counted.
SUBGENRE_BPM = {
    "house": (112, 140),
    "techno": (115, 155),
    "trance": (122, 152),
    "breaks": (105, 145),
    "drum and bass": (150, 190),
    "hardcore": (135, 205),
}
STEADY_SHARE = 0.9


def in_three(clip: Clip, cache: Path) -> Clip | None:
    """The clip's opening with the last beat of each bar cut out (after Morais et al., 2024), if its bars have four."""
    firsts = np.searchsorted(
        clip.beats, clip.downbeats[(clip.downbeats > 0.1) & (clip.downbeats < 2 * EXCERPT_SECONDS)]
    )
    if len(firsts) < 6 or (np.diff(firsts) != 4).any():
        return None
    bars = clip.beats[firsts[:-1, None] + np.arange(4)] - SPLICE_LEAD_SECONDS
    lengths = bars[:, 3] - bars[:, 0]
    beats = bars[:, :3] - bars[:, :1] + (np.cumsum(lengths) - lengths)[:, None] + SPLICE_LEAD_SECONDS

    def decode() -> Floats:
        samples = clip.samples(cache)
        return np.concatenate([samples[start:stop] for start, stop in np.round(bars[:, [0, 3]] * RATE).astype(int)])

    changes = {"beats": beats.ravel(), "downbeats": beats[:, 0], "key": None, "steady": False}
    return replace(clip, name=f"{clip.name}-3", decode=decode, collection=IN_THREE, **changes)


class Teacher:
    """madmom's beat and downbeat activations for the opening of a clip that has no annotated beats."""

    def __init__(self, cache: Path) -> None:
        self._cache, self._activations = cache, MadmomActivations(cache, TEACHERS)

    def __call__(self, clip: Clip) -> Floats:
        def compute() -> Floats:
            with Recording.from_samples(clip.samples(self._cache), RATE) as recording:
                return self._activations(recording)[:, :2].astype(np.float16)

        return cached(self._cache / "teacher" / f"{clip.name}.npy", compute).astype(np.float32)

    def with_beats(self, clip: Clip, slowest: float, fastest: float) -> Clip:
        """With madmom's beats, if they keep one tempo within the range."""
        allowed = (60 * FPS / fastest <= PERIODS) & (60 * FPS / slowest >= PERIODS)
        beats = track(self(clip)[:, BEAT], TempoPrior(allowed[None].astype(np.float32), np.array([True])))
        bpm, steadiness = fit_tempo(beats) or (0, 0)
        sure = slowest <= bpm <= fastest and steadiness >= STEADY_SHARE
        return replace(clip, collection=DANCE, beats=beats, tempo=bpm) if sure else clip


def teacher_labelled_clips(corpus: Path, teacher: Teacher) -> list[Clip]:
    """The corpus's training clips that have a genre, but for GTZAN's, which are annotated."""
    clips = []
    for row in read_corpus(corpus, "genres.csv", "train").query("collection != 'gtzan'").itertuples():
        name, decode = source(row.path)
        clip = Clip(name, lambda whole=decode: whole()[: EXCERPT_SECONDS * RATE], UNLABELLED, row.group, "train")  # type: ignore[misc]
        clips.append(teacher.with_beats(clip, *SUBGENRE_BPM[row.subgenre]) if row.subgenre in SUBGENRE_BPM else clip)
    return clips
