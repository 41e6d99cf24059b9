"""The same mono sound as another tape deck, equaliser, room or street would have left it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar

import numpy as np
import scipy.fft
import soxr
from numpy.random import Generator
from numpy.typing import NDArray

from tonearm_shared.audio.decode import load_samples
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.problems import InvalidInput
from tonearm_shared.training.files import audio_files

T = TypeVar("T")

TINY = 1e-9
LOWEST_HZ = 20
EQ_HZ = (30, 90, 270, 800, 2500, 8000)
VOICE_SPEEDS = (0.8, 1.35)  # so that a few voices sound like many
CROSSFADE_SAMPLES = 1600


def pick(choices: Sequence[T], rng: Generator) -> T:
    return choices[int(rng.integers(len(choices)))]


def gain(decibels: float) -> float:
    return float(10 ** (decibels / 20))


def normalise(samples: Floats) -> Floats:
    """At an RMS of one."""
    return np.asarray(samples / (np.sqrt(np.mean(np.square(samples))) + TINY), np.float32)


def mix(signal: Floats, other: Floats, snr_db: float) -> Floats:
    """With the signal at its own level, and `snr_db` above the other sound by RMS."""
    return signal + other * np.float32(signal.std() / max(other.std(), TINY) / gain(snr_db))


def at_speed(samples: Floats, speed: float) -> Floats:
    """Faster and higher together, as with tape."""
    return np.asarray(soxr.resample(samples, speed, 1), np.float32)


def looped(samples: Floats, length: int, start: int = 0) -> Floats:
    """`length` samples of a sound that repeats with no click."""
    fade = np.sqrt(np.linspace(0, 1, min(CROSSFADE_SAMPLES, len(samples) // 3), dtype=np.float32))
    loop = samples[: -len(fade)].copy()
    loop[: len(fade)] = loop[: len(fade)] * fade + samples[-len(fade) :] * fade[::-1]
    return np.resize(np.roll(loop, -start), length)


def _filtered(samples: Floats, rate: int, gains: Callable[[NDArray[np.float64]], NDArray[np.float64]]) -> Floats:
    size = scipy.fft.next_fast_len(len(samples), real=True)
    response = gains(scipy.fft.rfftfreq(size, 1 / rate).clip(1)).astype(np.float32)
    return np.asarray(scipy.fft.irfft(scipy.fft.rfft(samples, size) * response, size)[: len(samples)], np.float32)


def equalise(samples: Floats, rate: int, rng: Generator, spread_db: float = 4) -> Floats:
    """Coloured by a smooth random curve over log frequency."""
    knots_db = rng.normal(0, spread_db, len(EQ_HZ))
    return _filtered(samples, rate, lambda hz: 10 ** (np.interp(np.log(hz), np.log(EQ_HZ), knots_db) / 20))


def band_pass(samples: Floats, rate: int, low_hz: float, high_hz: float, db_per_octave: float = 0) -> Floats:
    """Only what lies between two frequencies, tilted about 1 kHz."""
    slope = np.log2(gain(db_per_octave))
    return _filtered(samples, rate, lambda hz: (hz >= low_hz) * (hz <= high_hz) * (hz / 1000) ** slope)


def coloured_noise(length: int, rate: int, rng: Generator, db_per_octave: float = -3) -> Floats:
    """Pink by default; white at 0 and brown at -6."""
    return band_pass(rng.standard_normal(length, np.float32), rate, LOWEST_HZ, rate, db_per_octave)


def reverberate(samples: Floats, response: Floats) -> Floats:
    """Convolved with a room's impulse response, at the same length and level. `mix` it in for a partly dry sound."""
    size = scipy.fft.next_fast_len(len(samples) + len(response), real=True)
    wet = scipy.fft.irfft(scipy.fft.rfft(samples, size) * scipy.fft.rfft(response, size), size)[: len(samples)]
    return normalise(wet) * np.float32(samples.std())


@dataclass(frozen=True)
class Ambience:
    """Recordings to lay over music, by file name without its suffix, each at an RMS of one."""

    rooms: dict[str, Floats]
    crowds: dict[str, Floats]
    noises: dict[str, Floats]
    speech: dict[str, Floats]

    @classmethod
    def load(cls, folder: Path, rate: int) -> Self:
        """From `rooms/` (impulse responses), `crowd/` (which may be absent) and `noise/`, where `speech*` is speech."""
        rooms, crowds, sounds = (
            {path.stem: normalise(load_samples(path, rate)) for path in audio_files(folder / name)}
            for name in ("rooms", "crowd", "noise")
        )
        speech = {name: sounds.pop(name) for name in list(sounds) if name.startswith("speech")}
        if not (rooms and speech):
            raise InvalidInput(f"{folder} needs audio in rooms/ and noise/, and speech in files named noise/speech*.")
        return cls(rooms, crowds, sounds, speech)

    def talk(self, length: int, rng: Generator) -> Floats:
        """Unbroken speech, at an even level."""
        turns: list[Floats] = []
        while sum(map(len, turns)) < length:
            turn = at_speed(pick(list(self.speech.values()), rng), rng.uniform(*VOICE_SPEEDS))
            turns.append(turn[rng.integers(len(turn) // 2) :])
        return np.concatenate(turns)[:length]

    def noise(self, length: int, rng: Generator) -> Floats:
        """A stretch of any noise or crowd, or of speech if there is neither."""
        sound = pick([*self.noises.values(), *self.crowds.values()] or list(self.speech.values()), rng)
        return looped(sound, length, int(rng.integers(len(sound))))

    def in_room(self, samples: Floats, rng: Generator) -> Floats:
        return reverberate(samples, pick(list(self.rooms.values()), rng))
