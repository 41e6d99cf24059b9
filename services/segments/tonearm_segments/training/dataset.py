"""Annotated songs as the service hears them: with their silences cut out, and rendered first where they are MIDI."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from rich.progress import track

from tonearm_segments.features import FeatureExtractor
from tonearm_segments.model import Model
from tonearm_segments.rhythm.bars import Bars
from tonearm_segments.spectra.beatwise import BeatSpectra
from tonearm_segments.spectra.sounding import Sounding
from tonearm_segments.spectra.spectrogram import RATE
from tonearm_segments.spectra.steps import Steps
from tonearm_segments.structure.features import FormFeatures
from tonearm_segments.training.annotations import Annotation
from tonearm_segments.training.billboard import rebuild
from tonearm_segments.training.rendering import Take, render
from tonearm_segments.training.songs import Song
from tonearm_shared.audio.decode import load
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.problems import InvalidInput
from tonearm_shared.training.cache import Arrays, cached, cached_arrays
from tonearm_shared.training.files import digest

SOUNDFONTS = Path("/usr/share/sounds")  # where Debian puts them
SOUNDFONT, TEST_SOUNDFONT = "sf2/FluidR3_GM.sf2", "sf3/MuseScore_General_Lite.sf3"
SHORTEST_SECONDS = 2.0


@dataclass(frozen=True)
class Example:
    song: Song
    piece: FormFeatures
    annotation: Annotation  # on the piece's timeline

    @cached_property
    def functions(self) -> list[str]:
        """Of each step."""
        return self.annotation.function_at(self.piece.middles)


@dataclass(frozen=True)
class Dataset:
    extractor: FeatureExtractor
    rhythm: Model
    cache: Path
    soundfonts: Path

    def examples(self, songs: list[Song]) -> list[Example]:
        return [example for song in track(songs, "Extracting") for example in self._examples(song)]

    def piece(self, path: Path) -> tuple[FormFeatures, Floats]:
        """With the (spans, 2) of the recording that it was joined from."""
        return self._extracted(path, digest(path), lambda: load(path, RATE))

    def _examples(self, song: Song) -> list[Example]:
        if song.is_midi:
            return [self._rendered(song, self._take(song))]
        if song.has_audio:
            piece, spans = self.piece(song.path)
            return [Example(song, piece, song.annotation.within(spans))]
        rebuilt = rebuild(song.path, song.annotation.edges[1:-1])
        return [] if rebuilt is None else [Example(song, rebuilt, song.annotation)]

    def _take(self, song: Song) -> Take:
        """Half the training songs are rearranged. A test song is heard through a soundfont that training never uses."""
        if song.split == "test":
            return Take(self.soundfonts / TEST_SOUNDFONT)
        seed = zlib.crc32(song.path.stem.encode())
        return Take(self.soundfonts / SOUNDFONT, seed if seed % 2 else None)

    def _rendered(self, song: Song, take: Take) -> Example:
        name = f"{digest(song.path)}.{take.soundfont.stem}.{take.seed}"

        def play() -> Recording:
            path, seconds = self.cache / "renders" / f"{name}.npy", song.annotation.edges[-1]
            return Recording.from_samples(
                cached(path, lambda: render(song.path, take, seconds).astype(np.float16)), RATE
            )

        piece, spans = self._extracted(song.path, name, play)
        return Example(
            song, piece, Annotation(song.annotation.edges / take.speed, song.annotation.labels).within(spans)
        )

    def _extracted(self, path: Path, name: str, recording: Callable[[], Recording]) -> tuple[FormFeatures, Floats]:
        def extract() -> Arrays:
            with recording() as whole:
                if (music := Sounding(whole)).duration < SHORTEST_SECONDS:
                    raise InvalidInput(f"{path} has under {SHORTEST_SECONDS:g} s of sound.")
                found = self.extractor.extract(music, self.extractor.activations(music, self.rhythm), self.rhythm)
            return vars(found.grid) | vars(found.spectra) | vars(found.bars) | {"spans": music.spans}

        arrays = cached_arrays(self.cache / f"pieces-{self.rhythm.card.version}" / f"{name}.npz", extract)
        grid = Steps(arrays["edges"], arrays["is_beat"])
        spectra = BeatSpectra(arrays["mel"], arrays["pattern"], arrays["pitch"])
        bars = Bars(arrays["logits"], arrays["is_downbeat"], arrays["is_triple"])
        return FormFeatures(grid, spectra, bars, float(grid.edges[-1])), arrays["spans"]
