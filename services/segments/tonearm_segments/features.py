"""From a recording to its beats, bars and beat-wise spectra. Training and serving both come this way."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tonearm_segments.key.activations import KeyActivations
from tonearm_segments.madmom.activations import MadmomActivations
from tonearm_segments.model import Model
from tonearm_segments.rhythm.activations import BEAT, BeatActivations
from tonearm_segments.rhythm.bars import Bars, find_bars
from tonearm_segments.rhythm.beats import track
from tonearm_segments.rhythm.periodicity import TempoPrior, tempo_prior
from tonearm_segments.rhythm.sequenced import straighten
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


def track_beats(activations: Floats, rhythm: Model) -> tuple[Floats, TempoPrior]:
    prior = tempo_prior(activations, rhythm.networks["tempo"])
    return straighten(track(activations[:, BEAT], prior), activations[:, BEAT]), prior


class FeatureExtractor:
    """The parts that no training changes: filter banks and madmom's networks."""

    def __init__(self, cache: Path) -> None:
        self._cache, self._beat_activations = cache, BeatActivations()
        self.beat_spectra = BeatSpectrogram()
        self.key_activations = KeyActivations(cache)

    @cached_property
    def madmom(self) -> MadmomActivations:
        return MadmomActivations(self._cache)

    def activations(self, recording: Recording, rhythm: Model) -> Floats:
        """A model that was trained on too little data to have a beat network reads madmom's."""
        network = rhythm.networks.get("beats")
        return self._beat_activations(recording, network) if network else self.madmom(recording)

    def extract(self, recording: Recording, activations: Floats, rhythm: Model) -> BeatFeatures:
        beats, prior = track_beats(activations, rhythm)
        grid = Steps.of(beats, recording.duration)
        spectra = self.beat_spectra(recording, grid)
        return BeatFeatures(grid, spectra, find_bars(activations, grid, spectra, rhythm.networks["bars"]), prior)
