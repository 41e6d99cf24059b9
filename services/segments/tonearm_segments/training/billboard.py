"""Songs that have no audio: spectra rebuilt from Chordino's chroma and from Spotify's beats, timbre and loudness."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.fft

from tonearm_segments.rhythm.bars import Bars
from tonearm_segments.spectra.beatwise import COARSE_EDGES, MEL_BANDS, QUARTERS, BeatSpectra
from tonearm_segments.spectra.steps import Steps
from tonearm_segments.structure.features import FormFeatures
from tonearm_segments.training.songs import analysis_of
from tonearm_shared.dsp.arrays import Floats, Ints, unit_rows

FRAME_SECONDS = 2048 / 44100
CHROMA_DELAY_SECONDS = 0.03  # with it, the annotated boundaries centre on Spotify's beats
MOST_SHIFT_FRAMES = 80
LEAST_AGREEMENT = 0.3  # the correlation of the two chromas, below which they are of different recordings
NATS_PER_DB = np.log(10) / 20
TIMBRE_SCALE = 0.04  # gives about the spread of a real log-mel spectrum
OCTAVE_GAINS = np.array([[1, 0], [0.3, 0.5], [0, 1], [0, 1], [0, 0]])  # of bass and treble, from C2 up


def rebuild(chroma_file: Path, boundaries: Floats) -> FormFeatures | None:
    """On the chroma's timeline, which is the annotation's. None if Spotify's analysis cannot be aligned with it."""
    frames = pd.read_csv(chroma_file, header=None, usecols=range(2, 26), dtype=np.float32).to_numpy()
    chroma = np.roll(frames.reshape(-1, 2, 12), -3, axis=2)  # Chordino starts at A
    analysis = json.loads(analysis_of(chroma_file).read_bytes())["analysis"]
    segments = pd.DataFrame(analysis["segments"])
    if (line := _align(chroma[:, 1], segments)) is None:
        return None
    duration = len(chroma) * FRAME_SECONDS
    beats, bars = (np.polyval(line, [item["start"] for item in analysis[name]]) for name in ("beats", "bars"))
    grid = Steps.of(beats[(beats >= 0) & (beats < duration - 0.1)], duration)
    onsets, lengths = np.polyval(line, segments.start), np.diff(grid.edges)[:, None]

    moments = grid.times[:, None] + lengths * (QUARTERS + 0.06)
    corners = np.column_stack([onsets, onsets + segments.loudness_max_time]).ravel()
    decibels = np.interp(moments, corners, segments[["loudness_start", "loudness_max"]].to_numpy().ravel())
    timbre = np.stack(segments.timbre)[_segment_at(onsets, moments)] * TIMBRE_SCALE
    timbre[..., 0] = NATS_PER_DB * MEL_BANDS**0.5 * decibels
    timbre[..., 1:] *= -1 / np.arange(1, 12) ** 0.25  # the second is brightness
    mel = scipy.fft.idct(timbre, n=MEL_BANDS, norm="ortho").astype(np.float32)
    pattern = np.add.reduceat(mel, COARSE_EDGES, axis=2) / np.diff(COARSE_EDGES, append=MEL_BANDS).astype(np.float32)

    halves = (grid.times[:, None] + lengths * [0.25, 0.75] - CHROMA_DELAY_SECONDS) / FRAME_SECONDS
    pitch = (OCTAVE_GAINS @ chroma[halves.round().astype(int).clip(0, len(chroma) - 1)]).reshape(len(mel), 2, -1)
    is_downbeat = np.isin(grid.times.round(2), bars.round(2))
    # Spotify's bars are often a beat or two out all through a song, which Tonearm's seldom are.
    starts = np.abs(grid.times[:, None] - boundaries).argmin(axis=0)
    is_downbeat = max((np.roll(is_downbeat, beats) for beats in range(4)), key=lambda flags: flags[starts].sum())
    is_triple = np.full(len(mel), analysis["track"]["time_signature"] == 3)
    spectra = BeatSpectra(mel.max(axis=1), pattern, pitch.astype(np.float32))
    return FormFeatures(grid, spectra, Bars(np.zeros(len(mel)), is_downbeat, is_triple), duration, from_audio=False)


def _segment_at(onsets: Floats, seconds: Floats) -> Ints:
    return np.maximum(0, np.searchsorted(onsets, seconds) - 1)


def _align(chroma: Floats, segments: pd.DataFrame) -> Floats | None:
    """The line from Spotify's times to the chroma's, through the best shift of each third. Tapes differ in speed."""
    times = np.arange(len(chroma)) * FRAME_SECONDS + CHROMA_DELAY_SECONDS
    theirs = np.stack(segments.pitches)[_segment_at(segments.start.to_numpy(), times)]
    ours, theirs = (unit_rows(each - each.mean(axis=1, keepdims=True), 0.01) for each in (chroma, theirs))
    ours, theirs = ours - ours.mean(axis=0), np.pad(theirs - theirs.mean(axis=0), ((MOST_SHIFT_FRAMES,) * 2, (0, 0)))
    centres, shifts = [], []
    for third in np.array_split(np.arange(len(ours)), 3):
        own, other = ours[third].ravel(), theirs[third[0] :].astype(np.float32).ravel()
        agreement = np.array([own @ other[12 * at :][: len(own)] for at in range(2 * MOST_SHIFT_FRAMES + 1)])
        if agreement.max() < LEAST_AGREEMENT * own @ own:
            return None
        centres.append(times[third].mean())
        shifts.append((agreement.argmax() - MOST_SHIFT_FRAMES) * FRAME_SECONDS)
    line: Floats = np.polyfit(np.add(centres, shifts), centres, 1)
    return line if np.abs(np.polyval(line, np.add(centres, shifts)) - centres).max() < 0.15 else None
