"""Turn a labelled MIDI song into audio with FluidSynth, as written or rearranged."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import mido
import numpy as np
from numpy.typing import NDArray

RENDER_RATE = 22050
DRUM_CHANNEL = 9
VOLUME_CONTROLLER = 7
PROGRAMS_PER_FAMILY = 8
# General MIDI pianos, organs, guitars, strings, voices, reeds and synth leads: any of them can play a piano part.
STAND_INS = (0, 4, 5, 16, 18, 24, 25, 27, 29, 30, 48, 52, 53, 54, 65, 80, 81, 85)
MAX_SEMITONES = 3


@dataclass(frozen=True)
class Take:
    """One way to play a song. Without a seed it is played as written."""

    soundfont: Path
    seed: int | None = None

    @property
    def speed(self) -> float:
        """Tempo relative to the score; label times are divided by it."""
        return 1.0 if self.seed is None else float(np.random.default_rng(self.seed).uniform(0.9, 1.2))


def rearrange(song: mido.MidiFile, take: Take) -> None:
    """Change instruments, balance, key and tempo in place; none of these moves a section's bars."""
    random = np.random.default_rng(take.seed)
    speed, semitones = take.speed, int(random.integers(-MAX_SEMITONES, MAX_SEMITONES + 1))
    gains, siblings = random.uniform(0.7, 1.1, 16), random.integers(0, PROGRAMS_PER_FAMILY, 16)
    stand_ins = random.choice(STAND_INS, 16)
    for message in (message for track in song.tracks for message in track):
        if message.type == "set_tempo":
            message.tempo = round(message.tempo / speed)
        elif message.type == "control_change" and message.control == VOLUME_CONTROLLER:
            message.value = min(127, round(message.value * gains[message.channel]))
        elif getattr(message, "channel", DRUM_CHANNEL) == DRUM_CHANNEL:
            continue
        elif message.type == "program_change":
            sibling = message.program - message.program % PROGRAMS_PER_FAMILY + siblings[message.channel]
            message.program = int(sibling if message.program else stand_ins[message.channel])
        elif message.type in ("note_on", "note_off"):
            message.note = min(127, max(0, message.note + semitones))


def render(midi: Path, take: Take, seconds: float) -> NDArray[np.float32]:
    """Mono samples of the first `seconds` of the score; FluidSynth itself plays on past the last note."""
    with tempfile.TemporaryDirectory() as folder:
        score, sound, settings = Path(folder, "song.mid"), Path(folder, "song.raw"), Path(folder, "settings")
        song = mido.MidiFile(midi, clip=True)
        if take.seed is not None:
            rearrange(song, take)
        song.save(score)
        settings.write_text("interp 1\n")  # linear interpolation, and no effects below: twice as quick
        options = f"-niq -R0 -C0 -r {RENDER_RATE} -z 4096 -T raw -O float"
        limits = "-o synth.polyphony=48 -o synth.dynamic-sample-loading=1"
        soundfont = take.soundfont.resolve(strict=True)  # FluidSynth would take its default for a missing one
        files = map(str, ("-f", settings, "-F", sound, soundfont, score))
        subprocess.run(["fluidsynth", *options.split(), *limits.split(), *files], check=True, capture_output=True)
        stereo = np.fromfile(sound, np.float32).reshape(-1, 2)
    length = round(seconds / take.speed * RENDER_RATE)
    mono = np.zeros(length, np.float32)
    mono[: len(stereo)] = stereo[:length, 0] + stereo[:length, 1]
    return mono
