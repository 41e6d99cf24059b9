"""The baseline: the signal work behind Tonearm's answers, with librosa and madmom as they come.

No classifier, key, loudness or database is timed, which favours the baseline.
"""

import importlib.metadata
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import librosa
import numpy as np

MADMOM_RATE, LIBROSA_RATE = 44_100, 22_050
GENRE_SECONDS = 30


def stock_analysis() -> Callable[[Path], None]:
    # The prebuilt madmom looks up its own version under a name that it is not installed as.
    installed = importlib.metadata.distribution(importlib.metadata.packages_distributions()["madmom"][0])
    with mock.patch("importlib.metadata.distribution", return_value=installed):
        from madmom.audio.signal import Signal
        from madmom.features import downbeats
    network = downbeats.RNNDownBeatProcessor()
    decoder = downbeats.DBNDownBeatTrackingProcessor(beats_per_bar=[3, 4], fps=100)

    def analyze(song: Path) -> None:
        original = librosa.load(song, sr=MADMOM_RATE)[0]
        beat_times = decoder(network(Signal(original, sample_rate=MADMOM_RATE)))[:, 0]
        y = librosa.resample(original, orig_sr=MADMOM_RATE, target_sr=LIBROSA_RATE)
        bands = librosa.power_to_db(librosa.feature.melspectrogram(y=y, n_mels=80))
        librosa.util.sync(bands, librosa.time_to_frames(beat_times), aggregate=np.max)
        librosa.feature.chroma_stft(y=y)
        clip, features = y[: GENRE_SECONDS * LIBROSA_RATE], librosa.feature
        spectral = (features.spectral_centroid, features.spectral_bandwidth, features.spectral_rolloff)
        others = (features.chroma_stft, features.rms, features.mfcc, features.zero_crossing_rate, features.tempo)
        for describe in (*spectral, *others, librosa.effects.hpss):
            describe(y=clip)

    return analyze
