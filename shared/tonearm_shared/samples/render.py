"""Render the samples again: `python -m tonearm_shared.samples.render FluidR3_GM.sf2`. Needs fluidsynth and ffmpeg."""

import subprocess
import sys
import tempfile
from pathlib import Path

import mido

from tonearm_shared.samples import SAMPLES, Sample
from tonearm_shared.samples.scores import SCORES, Part

TICKS_PER_BEAT = 480
DRUM_CHANNEL = 9
HELD_SHARE = 0.9
TAIL_SECONDS = 1.5
SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}


def pitch(name: str) -> int:
    return 12 * (int(name[-1]) + 1) + SEMITONES[name[0]] + name.count("#")


def track(part: Part, channel: int) -> mido.MidiTrack:
    channel = DRUM_CHANNEL if part.program is None else channel
    messages = mido.MidiTrack([mido.Message("program_change", channel=channel, program=part.program or 0)])
    wait = 0
    for note in part.notes.split():
        names, _, beats = note.partition(":")
        ticks = round(float(beats or 1) * TICKS_PER_BEAT)
        if names == "-":
            wait += ticks
            continue
        held = round(ticks * HELD_SHARE)
        for kind, delay in (("note_on", wait), ("note_off", held)):
            for index, name in enumerate(names.split("+")):
                key = pitch(name) + part.transpose
                time = 0 if index else delay
                messages.append(mido.Message(kind, channel=channel, note=key, velocity=part.velocity, time=time))
        wait = ticks - held
    return messages


def render(sample: Sample, soundfont: Path) -> None:
    tempo = mido.MidiTrack([mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(sample.tempo))])
    parts = [track(part, channel) for channel, part in enumerate(SCORES[sample.name])]
    midi = mido.MidiFile(ticks_per_beat=TICKS_PER_BEAT, tracks=[tempo, *parts])
    with tempfile.TemporaryDirectory() as folder:
        score, wave = Path(folder, "score.mid"), Path(folder, "sound.wav")
        midi.save(score)
        subprocess.run(["fluidsynth", "-qni", "-g", "0.7", "-r", "44100", "-F", wave, soundfont, score], check=True)
        tags = {"title": sample.title, "artist": sample.artist, "album": "Tonearm samples (MIDI renderings)"}
        metadata = [word for name, value in tags.items() for word in ("-metadata", f"{name}={value}")]
        encoding = ["-t", f"{midi.length + TAIL_SECONDS:.2f}", "-ac", "1", "-b:a", "56k", "-fflags", "+bitexact"]
        subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", wave, *encoding, *metadata, sample.path], check=True)


if __name__ == "__main__":
    for each in SAMPLES.values():
        render(each, Path(sys.argv[1]))
