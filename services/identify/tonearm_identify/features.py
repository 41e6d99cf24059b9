"""A recording to what the catalog stores of it."""

import hashlib
from dataclasses import replace

import numpy as np

from tonearm_identify.catalog.enrolment import Fingerprint
from tonearm_identify.chroma import pitch_classes, span_means
from tonearm_identify.matching.peaks import FORMAT, TICKS_PER_FRAME, Peaks, pick_peaks
from tonearm_identify.matching.spectrum import BLOCK_FRAMES, frame_count, spectrum
from tonearm_shared.audio.recording import Recording

STORED_PER_BLOCK = 32
CHUNK_FRAMES = 16 * BLOCK_FRAMES


def fingerprint(recording: Recording) -> Fingerprint:
    """Made in chunks, each with a block of context on both sides."""
    total = frame_count(recording)
    parts, chroma = [], []
    for start in range(0, total, CHUNK_FRAMES):
        stop = min(total, start + CHUNK_FRAMES)
        chunk = spectrum(recording, max(0, start - BLOCK_FRAMES), min(total, stop + BLOCK_FRAMES))
        peaks = pick_peaks(chunk, STORED_PER_BLOCK)
        peaks = replace(peaks, ticks=peaks.ticks + np.uint32(chunk.first * TICKS_PER_FRAME))
        parts.append(peaks[(peaks.frames >= start) & (peaks.frames < stop)])
        chroma.append(pitch_classes(chunk.magnitudes[start - chunk.first : stop - chunk.first]))
    return pack(
        Peaks.join(parts), span_means(np.concatenate(chroma)).tobytes(), recording.duration, recording.info.sha256
    )


def pack(peaks: Peaks, chroma: bytes, duration: float, sha256: str | None) -> Fingerprint:
    data = peaks.to_bytes()
    return Fingerprint(duration, sha256, FORMAT, hashlib.sha256(data).hexdigest()[:32], len(peaks), data, chroma)
