"""From a recording to its beats, bars and beat-wise spectra. Training and serving both come this way."""

from dataclasses import dataclass

from tonearm_segments.arrays import Floats
from tonearm_segments.grid import BeatSpectra, BeatSpectrogram, Grid
from tonearm_segments.key import KeyEvidence
from tonearm_segments.model import Model
from tonearm_segments.rhythm.activations import BEAT, Activations
from tonearm_segments.rhythm.bars import Bars, find_bars
from tonearm_segments.rhythm.beats import track
from tonearm_segments.rhythm.periodicity import TempoPrior, tempo_prior
from tonearm_shared.audio.recording import Recording


@dataclass(frozen=True)
class Piece:
    grid: Grid
    spectra: BeatSpectra
    bars: Bars
    prior: TempoPrior

    @property
    def beats(self) -> Floats:
        return self.grid.times[self.grid.is_beat]

    @property
    def downbeats(self) -> Floats:
        return self.grid.times[self.bars.is_downbeat]


class Listener:
    """The parts that no training changes: filter banks and madmom's networks."""

    def __init__(self) -> None:
        self.activations = Activations()
        self.beat_spectra = BeatSpectrogram()
        self.key_evidence = KeyEvidence()

    def piece(self, recording: Recording, activations: Floats, rhythm: Model) -> Piece:
        prior = tempo_prior(activations, rhythm.networks["tempo"])
        grid = Grid.of(track(activations[:, BEAT], prior), recording.duration)
        spectra = self.beat_spectra(recording, grid)
        return Piece(grid, spectra, find_bars(activations, grid, spectra, rhythm.networks["bars"]), prior)
