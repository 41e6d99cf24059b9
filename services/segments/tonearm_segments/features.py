"""From a recording to its beats, bars and beat-wise spectra. Training and serving both come this way."""

from dataclasses import dataclass
from pathlib import Path

from tonearm_segments.key.keys import KeyActivations
from tonearm_segments.model import Model
from tonearm_segments.rhythm.activations import BEAT, Activations
from tonearm_segments.rhythm.bars import Bars, find_bars
from tonearm_segments.rhythm.beats import track
from tonearm_segments.rhythm.periodicity import TempoPrior, tempo_prior
from tonearm_segments.spectra.beatwise import BeatSpectra, BeatSpectrogram
from tonearm_segments.spectra.steps import Steps
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats


@dataclass(frozen=True)
class BeatFeatures:
    grid: Steps
    spectra: BeatSpectra
    bars: Bars
    prior: TempoPrior

    @property
    def beats(self) -> Floats:
        return self.grid.times[self.grid.is_beat]

    @property
    def downbeats(self) -> Floats:
        return self.grid.times[self.bars.is_downbeat]


class FeatureExtractor:
    """The parts that no training changes: filter banks and madmom's networks."""

    def __init__(self, cache: Path) -> None:
        self.activations = Activations(cache)
        self.beat_spectra = BeatSpectrogram()
        self.key_activations = KeyActivations(cache)

    def extract(self, recording: Recording, activations: Floats, rhythm: Model) -> BeatFeatures:
        prior = tempo_prior(activations, rhythm.networks["tempo"])
        grid = Steps.of(track(activations[:, BEAT], prior), recording.duration)
        spectra = self.beat_spectra(recording, grid)
        return BeatFeatures(grid, spectra, find_bars(activations, grid, spectra, rhythm.networks["bars"]), prior)
