"""What the scanning benchmarks share: scoring cues against the songs that were laid down."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tonearm_identify.matching.candidates import Finder
from tonearm_identify.matching.scanning import scan
from tonearm_identify.matching.spectrum import RATE
from tonearm_identify.matching.verifier import served_verifier
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats

SPEED_TOLERANCE = 0.005


class Placed(NamedTuple):
    song_id: int
    start: float
    end: float
    speed: float = 1


def score_scan(finder: Finder, samples: Floats, placed: Sequence[Placed]) -> dict[str, float]:
    verifier = served_verifier()
    with Recording.from_samples(samples, RATE) as recording:
        began = time.process_time()
        plays = scan(finder, verifier, recording).plays
        seconds = time.process_time() - began
    cues = {
        song: [p for p in plays if p.song.song_id == song.song_id and p.start < song.end and song.start < p.end]
        for song in placed
    }
    found = [(song, each[0]) for song, each in cues.items() if each]
    return {
        "songs": len(placed),
        "found": len(found),
        "split": sum(len(each) > 1 for each in cues.values()),
        "false": len(set(plays).difference(*cues.values())),
        "right speed": sum(abs(cue.song.speed - song.speed) <= SPEED_TOLERANCE for song, cue in found),
        "worse edge, median s": float(np.median([max(abs(c.start - s.start), abs(c.end - s.end)) for s, c in found])),
        "CPU s": seconds,
    }
