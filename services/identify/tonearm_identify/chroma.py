"""The twelve numbers that stand for ten seconds of music."""

import numpy as np

from tonearm_identify.matching.spectrum import BIN_HZ, BINS, FRAME_SECONDS
from tonearm_shared.dsp.arrays import Floats

MODEL_NAME = "chroma"  # of the baseline that reads these
PITCH_CLASSES = 12
SPAN_FRAMES = round(10 / FRAME_SECONDS)
LOWEST_HZ = 130.0  # below C3 a semitone is narrower than a bin
C0_HZ = 16.3516


def pitch_classes(magnitudes: Floats) -> Floats:
    """(frames, BINS) to (frames, 12), from C. The strongest class of a frame is 1, as in Spotify's `pitches`."""
    bins = np.arange(int(LOWEST_HZ / BIN_HZ), BINS)
    classes = np.round(PITCH_CLASSES * np.log2(bins * BIN_HZ / C0_HZ)) % PITCH_CLASSES
    chroma = np.square(magnitudes[:, bins[0] :]) @ np.equal.outer(classes, range(PITCH_CLASSES)).astype(np.float32)
    scaled: Floats = chroma / np.maximum(chroma.max(axis=1, keepdims=True), np.finfo(np.float32).tiny)
    return scaled


def span_means(chroma: Floats) -> Floats:
    """One vector for each ten seconds. A remainder under half of that joins the last span."""
    spans = np.split(chroma, range(SPAN_FRAMES, len(chroma) - SPAN_FRAMES // 2, SPAN_FRAMES))
    return np.array([span.mean(axis=0) for span in spans], "<f4")


def from_bytes(data: bytes) -> Floats:
    return np.frombuffer(data, "<f4").reshape(-1, PITCH_CLASSES)
