"""From the network's probabilities for windows to a verdict and a timeline."""

from dataclasses import dataclass

import numpy as np

from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats, runs
from tonearm_shared.dsp.viterbi import switching, viterbi
from tonearm_shared.music.features import WINDOW_SECONDS, extract, to_window
from tonearm_shared.music.network import shipped
from tonearm_shared.music.silence import Span, sounding_spans

MUSIC_SHARE = 0.3  # under a half, because to refuse music is the worse mistake
GAP_SECONDS = 2.0  # longer than the rest between two slow beats
MOST_WINDOWS = 32
FIRST_WINDOWS = 4
SURE = 0.9
SWITCH_NATS = 2.0
LEAST_PROBABILITY = 0.01


@dataclass(frozen=True)
class MusicTimeline:
    """Windows of up to three seconds that tile what sounds. Music under speech has both probabilities high."""

    starts: Floats
    ends: Floats
    music: Floats
    speech: Floats

    def is_music(self, start: float = 0, end: float | None = None) -> bool:
        """The verdict on what sounds between two times in seconds."""
        seconds = np.maximum(0, np.minimum(self.ends, np.inf if end is None else end) - np.maximum(self.starts, start))
        return bool(seconds @ self.music > MUSIC_SHARE * seconds.sum())

    def spans(self) -> list[Span]:
        """The stretches of music. One doubtful window neither breaks a stretch nor makes one."""
        music = np.clip(self.music, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
        scores = np.log(np.stack([1 - music, music], axis=1))
        found = []
        for windows in np.split(np.arange(len(music)), np.flatnonzero(self.starts[1:] > self.ends[:-1]) + 1):
            for first, stop in runs(viterbi(scores[windows], switching(2, SWITCH_NATS)) == 1):
                found.append((float(self.starts[windows[first]]), float(self.ends[windows[stop - 1]])))
        return found


def is_music(recording: Recording, start: float = 0, end: float | None = None) -> bool:
    """Whether enough of what sounds between two times is music, from a sample of its windows."""
    windows = tile(recording, start, end)
    if len(windows) > FIRST_WINDOWS and _classify(recording, _spread(windows, FIRST_WINDOWS)).music.mean() > SURE:
        return True
    return _classify(recording, _spread(windows, MOST_WINDOWS)).is_music()


def music_timeline(recording: Recording, start: float = 0, end: float | None = None) -> MusicTimeline:
    """Every window between two times. Its cost grows with the duration, and that of `is_music` does not."""
    return _classify(recording, tile(recording, start, end))


def tile(recording: Recording, start: float = 0, end: float | None = None) -> Floats:
    """(windows, 2): equal parts of each stretch of sound, so that silence around it does not move them."""
    windows = [np.zeros((0, 2))]
    for first, last in sounding_spans(recording, GAP_SECONDS):
        first, last = max(first, start), last if end is None else min(last, end)
        if last > first:
            edges = np.linspace(first, last, int(np.ceil((last - first) / WINDOW_SECONDS)) + 1)
            windows.append(np.stack([edges[:-1], edges[1:]], axis=1))
    return np.concatenate(windows)


def _spread(windows: Floats, count: int) -> Floats:
    return windows if len(windows) <= count else windows[((np.arange(count) + 0.5) * len(windows) / count).astype(int)]


def _classify(recording: Recording, windows: Floats) -> MusicTimeline:
    network, size = shipped(), WINDOW_SECONDS * recording.rate
    probabilities = np.zeros((len(windows), 2), np.float32)
    for index, centre in enumerate(windows.mean(axis=1)):
        first = round(centre * recording.rate) - size // 2
        probabilities[index] = network(extract(to_window(recording.read(first, first + size))))
    return MusicTimeline(windows[:, 0], windows[:, 1], probabilities[:, 0], probabilities[:, 1])
