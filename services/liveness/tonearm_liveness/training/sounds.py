"""The recordings that training pairs are mixed from, and which of them are kept out of training."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import av
import mido
import numpy as np
import pandas as pd
import soundfile
import soxr

from tonearm_liveness.features import RATE, Array
from tonearm_liveness.training.synthesis import unit
from tonearm_shared.audio.decode import load_samples

DEBIAN_SOUNDS = Path(__file__).with_name("debian-sounds.csv")
# Takes of one recording stay on one side. Every crowd not named here is for training.
HELD_OUT_CROWDS = {
    "valid": ("lmms_raving", "crowdcheer", "pubblico", "SportsCroud"),
    "test": ("yarg_start", "libreoffice_applause", "tuxmath_cheer", "lmms_applause", "frozenbubble_applause"),
}
APPLAUSE = ("applause", "FluidR3_GM", "TimGM6mb")  # how the names of crowds that only clap end
APPLAUSE_PROGRAM = 126  # General MIDI
EXCERPTS, EXCERPT_SECONDS = 4, 15  # of each whole track
TRACK_SPLITS = ("train", "valid", "train", "test", "train")  # dealt out in the order of the paths
TRACK_SECONDS = 60  # anything shorter in a game's folder is a sound effect


@dataclass(frozen=True)
class Sounds:
    music: list[Array]
    crowds: list[Array]
    applause: list[Array]  # those of the crowds that only clap
    noises: list[Array]
    hits: list[Array]
    speech: list[Array]
    rooms: list[Array]


def music_clips(data: Path, split: str) -> pd.DataFrame:
    """The genre collections' clips of one split, with a `path` column."""
    tables = []
    for index in sorted(data.glob("genre/*/clips.csv")):
        rows = pd.read_csv(index).dropna(subset="file")
        tables.append(rows.assign(path=[index.parent / file for file in rows.file], collection=index.parent.name))
    clips = pd.concat(tables, ignore_index=True)
    return clips[clips.split == split]


def is_playable(path: Path) -> bool:
    """A few games ship Ogg files whose headers FFmpeg refuses, and so the service would."""
    try:
        av.open(str(path)).close()
    except av.InvalidDataError:
        return False
    return True


def whole_songs(data: Path, tracks: Path | None, split: str) -> list[Path]:
    """Full-length studio recordings."""
    rows = pd.read_csv(data / "segments/tracks.csv")
    files = rows.file[(rows.kind == "audio") & (rows.split == split)]
    return [data / "segments" / file for file in files] + list(filter(is_playable, long_tracks(tracks, split)))


def library_music(data: Path, tracks: Path | None) -> list[Path]:
    """Studio music that the network never hears, for calibration."""
    clips = music_clips(data, "valid")
    return [*clips.path[~clips.artist.isin(real_clips(data).artist)], *whole_songs(data, tracks, "valid")]


def real_clips(data: Path) -> pd.DataFrame:
    rows = pd.read_csv(data / "liveness/clips.csv")
    held_out = pd.concat([music_clips(data, split).artist for split in ("test", "excluded")])
    # A few clips come from the same collections as held-out music, and may be the very same recordings.
    return rows.assign(path=[data / "liveness" / file for file in rows.file], may_fit=~rows.artist.isin(held_out))


def debian_files(debian: Path, kind: str) -> list[Path]:
    rows = pd.read_csv(DEBIAN_SOUNDS)
    paths = []
    for row in rows[rows.kind == kind].itertuples():
        found = sorted(debian.glob(row.pattern))
        if not found:
            raise FileNotFoundError(f"{debian} has no {row.pattern}: unpack the Debian package {row.package} into it.")
        paths += found
    return paths


def soundfont_applause(font: Path) -> Array:
    notes = mido.MidiTrack(
        [
            mido.Message("program_change", program=APPLAUSE_PROGRAM),
            mido.Message("note_on", note=60, velocity=110),
            mido.Message("note_off", note=60, time=7680),
        ]
    )
    with tempfile.TemporaryDirectory() as folder:
        score, rendering = Path(folder, "applause.mid"), Path(folder, "applause.wav")
        mido.MidiFile(tracks=[notes]).save(score)
        subprocess.run(["fluidsynth", "-niq", "-R0", "-F", rendering, font, score], check=True, capture_output=True)
        return load_samples(rendering, RATE)[RATE : 8 * RATE]


def sounding_part(sound: Array) -> Array:
    """The sound without the ends at which it is 12 dB or more below its usual level."""
    block = RATE // 10
    power = np.square(sound[: len(sound) // block * block]).reshape(-1, block).mean(axis=1)
    heard = np.flatnonzero(power > power.mean() / 16)
    return unit(sound[heard[0] * block : (heard[-1] + 1) * block])


def crowds(data: Path, debian: Path | None, split: str) -> dict[str, Array]:
    paths = sorted(data.glob("ambience/crowd/*")) + (debian_files(debian, "crowd") if debian else [])

    def split_of(path: Path) -> str:
        return next((name for name, stems in HELD_OUT_CROWDS.items() if path.stem.startswith(stems)), "train")

    return {
        path.stem: sounding_part(soundfont_applause(path) if path.suffix == ".sf2" else load_samples(path, RATE))
        for path in paths
        if split_of(path) == split
    }


def long_tracks(folder: Path | None, split: str) -> list[Path]:
    """The whole studio tracks of one split."""
    paths = []
    for path in sorted(folder.rglob("*.ogg")) if folder else []:
        with suppress(soundfile.LibsndfileError):
            if soundfile.info(path).duration >= TRACK_SECONDS:
                paths.append(path)
    return [path for path, dealt in zip(paths, cycle(TRACK_SPLITS)) if dealt == split]


def excerpts(path: Path) -> Iterator[Array]:
    """From first to last: tracks open and close with swells, ringing cymbals and fades, which clips never show."""
    with soundfile.SoundFile(path) as file:
        length = EXCERPT_SECONDS * file.samplerate
        for start in np.linspace(0, file.frames - length, EXCERPTS, dtype=int):
            file.seek(start)
            excerpt = file.read(length, dtype="float32", always_2d=True).mean(axis=1)
            if excerpt.any():
                yield unit(soxr.resample(excerpt, file.samplerate, RATE))


def training_sounds(data: Path, debian: Path | None, tracks: Path | None) -> Sounds:
    def read(paths: list[Path]) -> list[Array]:
        return [unit(load_samples(path, RATE)) for path in paths]

    clips = music_clips(data, "train")
    # The real clips are the test of this network, so it never hears their artists.
    clips = clips[~clips.artist.isin(real_clips(data).artist)]
    ambience = sorted(data.glob("ambience/noise/*"))
    speech = [path for path in ambience if path.stem.startswith("speech")]
    noises = [path for path in ambience if path not in speech]
    audiences = crowds(data, debian, "train")
    return Sounds(
        music=read(list(clips.path)) + [part for path in long_tracks(tracks, "train") for part in excerpts(path)],
        crowds=list(audiences.values()),
        applause=[sound for name, sound in audiences.items() if name.endswith(APPLAUSE)],
        noises=read(noises + (debian_files(debian, "noise") if debian else [])),
        hits=read(debian_files(debian, "hit") if debian else []),
        speech=read(speech),
        rooms=read(sorted(data.glob("ambience/rooms/*"))),
    )
