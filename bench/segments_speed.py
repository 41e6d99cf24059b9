"""CPU seconds of each stage for a four-minute song, decoding aside, then time and memory for longer recordings.

usage: python -m bench.segments_speed [MINUTES ...]
"""

import asyncio
import sys
import tracemalloc
from collections.abc import Callable

import numpy as np
from threadpoolctl import threadpool_limits

from bench.harness import cpu_seconds
from tonearm_segments.engine import SegmentsEngine
from tonearm_segments.model import RHYTHM, SECTIONS
from tonearm_segments.spectra.spectrogram import RATE
from tonearm_segments.structure.form import find_form
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.audio.recording import Recording
from tonearm_shared.samples import SAMPLES

SONG_MINUTES = 4


def medley(minutes: int) -> Recording:
    music = np.concatenate([load_samples(sample.path, RATE) for sample in SAMPLES.values()])
    return Recording.from_samples(np.resize(music, minutes * 60 * RATE), RATE)


def print_stages(engine: SegmentsEngine) -> None:
    extractor, rhythm = engine.extractor, engine.models.get(RHYTHM)
    with medley(SONG_MINUTES) as recording:
        activations = extractor.activations(recording, rhythm)
        piece = extractor.extract(recording, activations, rhythm)
        stages: dict[str, Callable[[], object]] = {
            "spectra and beat network": lambda: extractor.activations(recording, rhythm),
            "tempo, beats, beat spectra and bars": lambda: extractor.extract(recording, activations, rhythm),
            "key": lambda: extractor.key_activations(recording),
            "sections": lambda: find_form(piece, engine.models.get(SECTIONS)),
            "all": lambda: asyncio.run(engine.segments(recording)),
        }
        for name, work in stages.items():
            print(f"{name:40}{cpu_seconds(work):.3f} s")


def print_growth(engine: SegmentsEngine, minutes: int) -> None:
    with medley(minutes) as recording:
        seconds = cpu_seconds(lambda: asyncio.run(engine.segments(recording)), runs=1)
        tracemalloc.start()
        asyncio.run(engine.segments(recording))
        print(f"{minutes} minutes: {seconds:.1f} s, arrays peak at {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
        tracemalloc.stop()


if __name__ == "__main__":
    with threadpool_limits(1):
        shipped = SegmentsEngine.loaded()
        print_stages(shipped)
        for length in sys.argv[1:]:
            print_growth(shipped, int(length))
