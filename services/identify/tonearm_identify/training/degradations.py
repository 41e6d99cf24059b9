"""What happens to a song on its way from a film to a microphone."""

from contextlib import suppress
from fractions import Fraction

import av
import numpy as np
from numpy.random import Generator

from tonearm_identify.matching.spectrum import RATE
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.augment import Ambience, at_speed, band_pass, coloured_noise, mix, pick
from tonearm_shared.training.codecs import round_trip

MP3_BITS_PER_SECOND = 16_000
CLOCK_ERROR, MAX_STRETCH, MAX_SEMITONES = 0.0003, 0.08, 2
CHANGE_SHARES = (0.7, 0.1, 0.1, 0.06, 0.04)  # of the kinds in `random_change`


def pink_noise(length: int, rng: Generator) -> Floats:
    return coloured_noise(length, RATE, rng)


def through_mp3(samples: Floats) -> Floats:
    return round_trip(samples, RATE, "mp3", MP3_BITS_PER_SECOND)


def stretch_and_shift(samples: Floats, speed: float, pitch: float) -> Floats:
    """Time-stretched by the ratio `speed`, and pitch-shifted by the ratio `pitch`."""
    samples = at_speed(samples, pitch)
    if speed == pitch:
        return samples
    graph = av.filter.Graph()
    source = graph.add_abuffer(sample_rate=RATE, format="flt", layout="mono", time_base=Fraction(1, RATE))
    graph.link_nodes(source, graph.add("atempo", str(speed / pitch)), graph.add("abuffersink")).configure()
    frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
    frame.sample_rate, frame.pts = RATE, 0
    graph.push(frame)
    graph.push(None)
    parts = []
    with suppress(EOFError):
        while isinstance(part := graph.pull(), av.AudioFrame):
            parts.append(part.to_ndarray()[0])
    return np.concatenate(parts)


def random_change(rng: Generator) -> tuple[float, float]:
    """Ratios of tempo and pitch: mostly a clock's error, else tape speed, key lock, transposition or any two."""
    clock, speed = 1 + rng.uniform(-CLOCK_ERROR, CLOCK_ERROR), 1 + rng.uniform(-MAX_STRETCH, MAX_STRETCH)
    pitch = 2 ** (rng.uniform(-MAX_SEMITONES, MAX_SEMITONES) / 12)
    changes = (clock, clock), (speed, speed), (speed, 1), (1, pitch), (speed, pitch)
    return changes[rng.choice(len(changes), p=CHANGE_SHARES)]


def degrade_at_random(clean: Floats, ambience: Ambience, rng: Generator) -> Floats:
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
        samples = band_pass(samples, RATE, rng.uniform(80, 400), rng.uniform(2500, 4000), rng.uniform(-3, 6))
    for _ in range(rng.integers(1, 3)):
        samples = mix(
            samples, pick((pink_noise, ambience.talk, ambience.noise), rng)(length, rng), rng.uniform(-13, 20)
        )
    return through_mp3(samples) if rng.random() < 0.1 else samples
