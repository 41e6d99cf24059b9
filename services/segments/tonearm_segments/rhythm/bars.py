"""Downbeats and beats per bar, found among the beats and not among all frames."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from tonearm_segments.network import Network
from tonearm_segments.rhythm.activations import BEAT, DOWNBEAT, FPS
from tonearm_segments.rhythm.beats import around
from tonearm_segments.rhythm.tempo import exact_stretches
from tonearm_segments.spectra.beatwise import BeatSpectra
from tonearm_segments.spectra.pitch import chroma, whiten
from tonearm_segments.spectra.steps import Steps
from tonearm_shared.dsp.arrays import Flags, Floats, before_and_after, unit_rows
from tonearm_shared.dsp.chunks import chunks
from tonearm_shared.dsp.viterbi import viterbi

METERS = (3, 4)
BASS_NOTES = 24
ODD_BAR_COST = 14.0  # nats, for a bar that is cut short
METER_CHANGE_COST = 28.0
SEQUENCED_COST_FACTOR = 12.0  # machine-timed music keeps one count, and so one grid, unless an odd bar is beyond doubt
CHUNK_STEPS, CONTEXT_STEPS = 1024, 32


@dataclass(frozen=True)
class Bars:
    """One value for each step of the grid."""

    logits: Floats
    is_downbeat: Flags
    is_triple: Flags

    def __getitem__(self, steps: slice) -> "Bars":
        return Bars(self.logits[steps], self.is_downbeat[steps], self.is_triple[steps])


def downbeat_features(activations: Floats, grid: Steps, spectra: BeatSpectra, steps: slice) -> Floats:
    """(steps, features): what madmom's network thinks, and how much harmony, bass and drums change at each beat."""
    near = around(np.round(grid.times[steps] * FPS).astype(int), len(activations))
    beat, downbeat = activations[near, BEAT].sum(axis=1), activations[near, DOWNBEAT].sum(axis=1)
    odds = np.log((downbeat + 0.01) / (np.maximum(0, beat - downbeat) + 0.01))
    spectra = spectra[steps]
    notes = whiten(spectra.pitch).mean(axis=1)
    changes = []
    for view in (chroma(notes), notes[:, :BASS_NOTES], notes[:, BASS_NOTES:], spectra.mel - spectra.mel.mean(axis=0)):
        for width in (1, 2, 4):
            before, after = (unit_rows(side, 0.1) for side in before_and_after(view, width))
            changes.append(1 - (before * after).sum(axis=1))
    change = np.column_stack(changes)
    change[0] = np.median(change, axis=0)  # nothing comes before the first step
    change = (change - change.mean(axis=0)) / (change.std(axis=0) + 0.02)
    pattern = (spectra.pattern - spectra.pattern.mean(axis=0)).reshape(len(notes), -1)
    pattern /= pattern.std(axis=0) + 0.2
    return np.column_stack([odds, odds - odds.mean(), beat, change, pattern.clip(-3, 3)]).astype(np.float32)


def count_bars(logits: Floats, cost_factor: float = 1) -> Bars:
    """The likeliest count through bars of three or four, by Viterbi. A bar may be cut short, at a cost."""
    meters = np.repeat(METERS, METERS)
    positions = np.concatenate([np.arange(meter) for meter in METERS])
    same_meter = meters[:, None] == meters
    moves = np.where(positions == 0, -ODD_BAR_COST - METER_CHANGE_COST * ~same_meter, -np.inf)  # (from, to)
    moves[same_meter & ((positions[:, None] + 1) % meters[:, None] == positions)] = 0
    states = viterbi(logits[:, None] * (positions == 0), cost_factor * moves)
    return Bars(logits, positions[states] == 0, meters[states] == 3)


def find_bars(activations: Floats, grid: Steps, spectra: BeatSpectra, network: Network) -> Bars:
    parts = chunks(len(grid.times), CHUNK_STEPS, CONTEXT_STEPS)
    logits = [network(downbeat_features(activations, grid, spectra, steps))[core, 0] for steps, core in parts]
    bars = count_bars(np.concatenate(logits) * grid.is_beat)
    for stretch in exact_stretches(grid.times):
        steady = count_bars(bars.logits[stretch], SEQUENCED_COST_FACTOR)
        bars.is_downbeat[stretch], bars.is_triple[stretch] = steady.is_downbeat, steady.is_triple
    return Bars(bars.logits, bars.is_downbeat & grid.is_beat, bars.is_triple)


def prevailing_meter(bars: Bars, is_beat: Flags) -> tuple[int, float]:
    """Beats per bar, and a confidence: how much of the piece is in it, and how clearly downbeats recur at that lag."""
    triple = float(bars.is_triple[is_beat].mean())
    meter, other = METERS if triple > 0.5 else METERS[::-1]
    accents = expit(bars.logits[is_beat])
    accents = accents - accents.mean()
    own, rival = (accents[lag:] @ accents[:-lag] / (accents @ accents + 1e-6) for lag in (meter, other))
    return meter, max(triple, 1 - triple) * float(expit(4 * (own - rival)))
