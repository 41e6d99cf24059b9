"""Train the gate, which tells music from speech and noise ahead of every genre model."""

import csv
import tempfile
import wave
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import av
import numpy as np
import typer
from numpy.typing import NDArray

from tonearm_genre.classifier import FORMAT, Inputs
from tonearm_genre.engine import MUSIC, MUSIC_FLOOR
from tonearm_genre.features import PARTS
from tonearm_genre.patches import RATE
from tonearm_genre.training.clips import TRAINING_SPLITS, Clip, read_clips
from tonearm_genre.training.dataset import Example, read_examples
from tonearm_genre.training.fit import Trained, fit_model
from tonearm_genre.training.methods import TITLES
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.models.cards import Card, write_model
from tonearm_shared.training import options
from tonearm_shared.training.metrics import Metrics, table

SEED = 0
CLIP_SECONDS = 12
CLIPS_PER_SPEAKER = 6
NOISE_SLOPES = np.linspace(-0.5, 2.5, 13)  # power falls as frequency to this power: 0 is white, 1 pink, 2 brown
SMALLEST_TRACK_BYTES = 1_000_000  # smaller files among a game's music are jingles and effects
GAMES = ("hedgewars-data", "hyperrogue-music", "ufoai-music", "xmoto-data")
SHARED_SOURCES = ("speech_librivox", "yarg")  # their files have one reader, or one crowd


def _rows(index: Path) -> list[dict[str, str]]:
    with index.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _recorded(data: Path, debian: Path) -> Iterator[Clip]:
    yield from (replace(clip, label=MUSIC) for clip in read_clips(data) if clip.split in TRAINING_SPLITS)
    for row in _rows(data / "liveness/clips.csv"):
        if row["position"] == "middle" and not row["artist"].startswith("GTZAN"):
            yield Clip(data / "liveness" / row["file"], MUSIC, "live and studio", row["artist"])
    for game in GAMES:
        # A game's tracks are long and alike, so every second one will do.
        for path in sorted((debian / game).rglob("*.ogg"))[::2]:
            if path.stat().st_size >= SMALLEST_TRACK_BYTES and "music" in path.parent.name.lower():
                yield Clip(path, MUSIC, "games", game)
    for path in sorted(data.glob("ambience/*/*.opus")):
        label = "speech" if path.name.startswith("speech") else "noise"
        source = next((name for name in SHARED_SOURCES if path.name.startswith(name)), path.stem)
        yield Clip(path, label, "ambience", source)


def _utterance(path: Path) -> Floats:
    """Not through the decoder for uploads, which refuses Asterisk's headerless G.722."""
    resampler = av.AudioResampler("flt", "mono", RATE)
    with av.open(path, format=path.suffix[1:]) as container:
        frames = [*container.decode(audio=0), None]
        return np.concatenate([out.to_ndarray()[0] for frame in frames for out in resampler.resample(frame)])


def _joined(debian: Path, rng: np.random.Generator) -> Iterator[tuple[str, Floats]]:
    """Each speaker's short recordings, end to end."""
    voices = [*sorted(debian.glob("**/asterisk/sounds/*_*")), *sorted(debian.glob("**/Sounds/voices/*"))]
    for voice in (voice for voice in voices if voice.name != "Singer"):
        paths = [path for path in sorted(voice.glob("*.*")) if "tone" not in path.name and "beep" not in path.name]
        remaining = iter(rng.permutation(len(paths)))
        for _ in range(CLIPS_PER_SPEAKER if paths[0].suffix == ".g722" else 1):
            samples = np.zeros(0, np.float32)
            while len(samples) < CLIP_SECONDS * RATE and (index := next(remaining, None)) is not None:
                samples = np.append(samples, _utterance(paths[index]))
            yield voice.name.split("_")[-1], samples[: CLIP_SECONDS * RATE]


def _made(debian: Path, folder: Path) -> Iterator[Clip]:
    rng = np.random.default_rng(SEED)
    sounds: list[tuple[str, str, str, NDArray[np.floating]]]
    sounds = [("speech", "voices", speaker, samples) for speaker, samples in _joined(debian, rng)]
    for slope in NOISE_SLOPES:
        spectrum = np.fft.rfft(rng.normal(size=CLIP_SECONDS * RATE))
        hz = np.maximum(np.fft.rfftfreq(CLIP_SECONDS * RATE, 1 / RATE), 20)
        sounds.append(("noise", "coloured", f"slope {slope}", np.fft.irfft(spectrum * hz ** (-slope / 2))))
    for index, (label, collection, source, samples) in enumerate(sounds):
        with wave.open(str(path := folder / f"{index}.wav"), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes((samples / np.abs(samples).max() * 30000).astype("<i2").tobytes())
        yield Clip(path, label, collection, source)


def _turned_away(trained: Trained, examples: list[Example]) -> Metrics:
    column = trained.spec.classes.index(MUSIC)
    refused: dict[str, list[bool]] = {}
    for example, log_probabilities in zip(examples, trained.held_out, strict=True):
        probability = trained.spec.calibration.probabilities(log_probabilities)[column]
        refused.setdefault(f"{example.clip.label}: {example.clip.collection}", []).append(
            bool(probability < MUSIC_FLOOR)
        )
    return {name: {"recordings": len(each), "not_music": sum(each)} for name, each in sorted(refused.items())}


def train_gate(
    data: Annotated[Path, typer.Option(help="Holds genre/, liveness/ and ambience/.", exists=True)],
    debian: Annotated[Path, typer.Option(help="A folder for each unpacked Debian package.", exists=True)],
    out: Annotated[Path, typer.Option()] = PARTS,
    cache: options.Cache = None,
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        examples = read_examples([*_recorded(data, debian), *_made(debian, Path(scratch))], Inputs(), cache)
    trained = fit_model("musicnn", Inputs(), examples)
    measured = _turned_away(trained, examples)
    card = Card(
        name="gate",
        format=FORMAT,
        method=f"{TITLES['musicnn']}: music, noise or speech.",
        data="Music: the genre and liveness clips, and four games from Debian. Speech: LibriSpeech, LibriVox, and the "
        "voices of Asterisk and Hedgewars. Noise: ESC-10, Blanket's ambiences, crowds, and coloured noise.",
        licence="Non-commercial use: some training clips are for research only.",
        figures={"Cross-validated by artist, game or speaker": measured},
        limits="A part of every genre model, not one to ask for. Speech over music usually counts as music.",
        command="python -m tonearm_genre.training.gate --data DATA --debian DEBIAN",
    )
    with write_model(out, card) as folder:
        trained.save(folder)
    print(table("sound", measured))


if __name__ == "__main__":
    typer.run(train_gate)
