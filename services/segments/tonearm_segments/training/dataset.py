"""Annotated songs as the service hears them, rendered first where they are MIDI."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tonearm_segments.features import BeatFeatures, FeatureExtractor
from tonearm_segments.model import Model
from tonearm_segments.rhythm.bars import Bars
from tonearm_segments.rhythm.periodicity import TempoPrior
from tonearm_segments.spectra.beatwise import BeatSpectra
from tonearm_segments.spectra.spectrogram import RATE
from tonearm_segments.spectra.steps import Steps
from tonearm_segments.training.annotations import Annotation
from tonearm_segments.training.rendering import Take, render
from tonearm_segments.training.songs import Song
from tonearm_shared.audio.decode import load
from tonearm_shared.audio.recording import Recording
from tonearm_shared.training.cache import cached
from tonearm_shared.training.files import digest

SOUNDFONTS = Path("/usr/share/sounds")  # where Debian puts them
AS_WRITTEN, REARRANGED, UNHEARD = "sf2/FluidR3_GM.sf2", "sf2/TimGM6mb.sf2", "sf3/MuseScore_General_Lite.sf3"


@dataclass(frozen=True)
class Example:
    song: Song
    piece: BeatFeatures
    annotation: Annotation  # on the timeline of this performance


@dataclass(frozen=True)
class Dataset:
    extractor: FeatureExtractor
    rhythm: Model
    cache: Path
    soundfonts: Path

    def takes(self, song: Song) -> list[Take | None]:
        """A recording is heard as it is, and a test song through a soundfont that training never uses."""
        if not song.is_midi:
            return [None]
        if song.split == "test":
            return [Take(self.soundfonts / UNHEARD)]
        rearranged = Take(self.soundfonts / REARRANGED, zlib.crc32(song.path.stem.encode()))
        return [Take(self.soundfonts / AS_WRITTEN), rearranged]

    def examples(self, song: Song) -> list[Example]:
        return [self._example(song, take) for take in self.takes(song)]

    def open(self, song: Song, take: Take | None) -> Recording:
        if take is None:
            return load(song.path, RATE)
        path = self.cache / "renders" / f"{self._name(song, take)}.npy"
        samples = cached(path, lambda: render(song.path, take, song.annotation.edges[-1]).astype(np.float16))
        return Recording.from_samples(samples, RATE)

    @staticmethod
    def _name(song: Song, take: Take | None) -> str:
        return digest(song.path) + (f".{take.soundfont.stem}" if take else "")

    def _example(self, song: Song, take: Take | None) -> Example:
        name = self._name(song, take)

        def extract() -> np.ndarray:
            with self.open(song, take) as recording:
                activations = cached(
                    self.cache / f"activations-{self.rhythm.card.version}" / f"{name}.npy",
                    lambda: self.extractor.activations(recording, self.rhythm),
                )
                piece = self.extractor.extract(recording, activations, self.rhythm)
            fields = vars(piece.grid) | vars(piece.spectra) | vars(piece.bars) | vars(piece.prior)
            return np.array(tuple(fields.values()), [(key, a.dtype, a.shape) for key, a in fields.items()])

        record = cached(self.cache / f"pieces-{self.rhythm.card.version}" / f"{name}.npy", extract)
        parts: tuple[Any, ...] = (Steps, BeatSpectra, Bars, TempoPrior)
        piece = BeatFeatures(*(part(*(record[field].copy() for field in part.__annotations__)) for part in parts))
        edges = song.annotation.edges / (take.speed if take else 1)
        return Example(song, piece, Annotation(edges, song.annotation.labels))
