"""What happens to a song on its way from a film to a microphone."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import av
import numpy as np
import scipy.fft
import soxr
from numpy.random import Generator

from tonearm_identify.matching.spectrum import RATE
from tonearm_identify.training.library import audio_files
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.problems import InvalidInput
from tonearm_shared.spectra import Floats

LOWEST_HZ = 20
VOICE_SPEEDS = (0.8, 1.35)  # makes many voices of a few
MP3_BITS_PER_SECOND = 16_000


@dataclass(frozen=True)
class Ambience:
    """From a folder with `rooms/` (impulse responses), `crowd/` and `noise/`, where `speech*` files are speech."""

    rooms: list[Floats]
    speech: list[Floats]
    noises: list[Floats]

    @classmethod
    def load(cls, folder: Path) -> Self:
        sounds = audio_files(folder / "noise") + audio_files(folder / "crowd")
        speech = [path for path in sounds if path.name.startswith("speech")]
        groups = audio_files(folder / "rooms"), speech, [path for path in sounds if path not in speech]
        if not all(groups):
            raise InvalidInput(f"{folder} needs audio in rooms/ and noise/, and speech in files named noise/speech*.")
        return cls(*([load_samples(path, RATE) for path in group] for group in groups))

    def talk(self, length: int, rng: Generator) -> Floats:
        """Unbroken speech, at an even level."""
        turns: list[Floats] = []
        while sum(map(len, turns)) < length:
            turn = at_speed(self.speech[rng.integers(len(self.speech))], rng.uniform(*VOICE_SPEEDS))
            turns.append(turn[rng.integers(len(turn) // 2) :] / turn.std())
        return np.concatenate(turns)[:length]

    def noise(self, length: int, rng: Generator) -> Floats:
        sound = self.noises[rng.integers(len(self.noises))]
        return np.resize(np.roll(sound, rng.integers(len(sound))), length)

    def in_room(self, samples: Floats, rng: Generator) -> Floats:
        room = self.rooms[rng.integers(len(self.rooms))]
        size = scipy.fft.next_fast_len(len(samples) + len(room), real=True)
        return scipy.fft.irfft(scipy.fft.rfft(samples, size) * scipy.fft.rfft(room, size), size)[: len(samples)]


def at_speed(samples: Floats, speed: float) -> Floats:
    """Faster and higher together, as with tape."""
    return soxr.resample(samples, RATE * speed, RATE)


def mixed(music: Floats, other: Floats, snr_db: float) -> Floats:
    """With the music `snr_db` above the other sound, by RMS."""
    return music + other * np.float32(music.std() / max(other.std(), 1e-9) / 10 ** (snr_db / 20))


def filtered(samples: Floats, low_hz: float, high_hz: float, db_per_octave: float = 0) -> Floats:
    size = scipy.fft.next_fast_len(len(samples), real=True)
    hz = scipy.fft.rfftfreq(size, 1 / RATE).clip(1)
    gains = (hz >= low_hz) * (hz <= high_hz) * 10 ** (db_per_octave * np.log2(hz / 1000) / 20)
    return scipy.fft.irfft(scipy.fft.rfft(samples, size) * gains.astype(np.float32), size)[: len(samples)]


def pink_noise(length: int, rng: Generator) -> Floats:
    return filtered(rng.standard_normal(length, np.float32), LOWEST_HZ, RATE, -3)


def through_mp3(samples: Floats) -> Floats:
    file = io.BytesIO()
    with av.open(file, "w", "mp3") as container:
        stream = container.add_stream("mp3", RATE, layout="mono", bit_rate=MP3_BITS_PER_SECOND)
        frame = av.AudioFrame.from_ndarray(samples[None] / max(1e-9, float(abs(samples).max())), "fltp", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    file.seek(0)
    with av.open(file, "r") as encoded:
        return np.concatenate([frame.to_ndarray()[0] for frame in encoded.decode(audio=0)])[: len(samples)]


def at_random(clean: Floats, ambience: Ambience, rng: Generator) -> Floats:
    """Any mixture of faults, from none to more than can be heard through."""
    samples, length = clean, len(clean)
    if rng.random() < 0.25:
        return through_mp3(samples) if rng.random() < 0.3 else samples
    if rng.random() < 0.15:  # the song comes in late, or stops early
        heard = np.arange(length) < rng.uniform(0.3, 0.9) * length
        samples = samples * (heard if rng.random() < 0.5 else heard[::-1])
    if rng.random() < 0.45:
        samples = ambience.in_room(samples, rng)
    if rng.random() < 0.4:
        samples = filtered(samples, rng.uniform(80, 400), rng.uniform(2500, 4000), rng.uniform(-3, 6))
    sources = (pink_noise, ambience.talk, ambience.noise)
    for source in rng.choice(len(sources), rng.integers(1, 3), replace=False):
        samples = mixed(samples, sources[source](length, rng), rng.uniform(-13, 20))
    return through_mp3(samples) if rng.random() < 0.1 else samples
