"""A recording window by window: which are music, and which neighbours belong together and pool their evidence."""

from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from tonearm_genre.classifier import Classifier
from tonearm_genre.features import Embeddings, FeatureExtractor
from tonearm_genre.patches import MIN_SECONDS, Window, format_1_budget, patch_budget, windows
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.common import Reason
from tonearm_shared.contract.genre import GenreSpan
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.dsp.viterbi import switching, viterbi
from tonearm_shared.music import is_music, music_timeline

CHANGE_COST = 2.5  # nats: a change of class must explain the windows this much better
SURELY_MUSIC = 0.9


@dataclass(frozen=True)
class MusicWindow:
    span: GenreSpan
    embeddings: Embeddings
    log_probabilities: Floats  # one row for each excerpt; empty if no genre was asked for


@dataclass
class Timeline:
    reason: Reason | None = None  # why the whole has no answer, though a few windows may be music
    spans: list[GenreSpan] = field(default_factory=list)  # silent or not music, until `label` has been there
    music: list[MusicWindow] = field(default_factory=list)

    @property
    def embeddings(self) -> Embeddings:
        return Embeddings.join(window.embeddings for window in self.music)


def _is_music(recording: Recording, window: Window) -> bool:
    """Its middle settles nearly every window of a song, in a quarter of the time."""
    middle = (window.start + window.end) / 2
    probe = music_timeline(recording, middle, middle + 1).music
    return bool((probe > SURELY_MUSIC).any()) or is_music(recording, window.start, window.end)


def extract_timeline(recording: Recording, extractor: FeatureExtractor, classifier: Classifier | None) -> Timeline:
    """The one pass of the networks, over the windows that are music."""
    if reason := recording.reason(MIN_SECONDS):
        return Timeline(reason)
    timeline = Timeline()
    for window in windows(recording, format_1_budget if classifier and classifier.is_format_1 else patch_budget):
        span = GenreSpan(start=window.start, end=window.end, reason="not_music" if window.patches else "silent")
        timeline.spans.append(span)
        is_whole = len(window.samples) >= recording.length
        if window.patches and (is_music(recording) if is_whole else _is_music(recording, window)):
            embeddings = extractor.extract(window)
            found = classifier.log_probabilities(window, embeddings) if classifier else np.zeros(0)
            timeline.music.append(MusicWindow(span, embeddings, found))
    if not (sounding := sum(span.reason != "silent" for span in timeline.spans)):
        return Timeline("silent")
    # Where the windows agree, the whole need not be asked.
    if not timeline.music or (len(timeline.music) < sounding and not is_music(recording)):
        timeline.reason = "not_music"
    return timeline


def runs(probabilities: list[Floats]) -> list[list[int]]:
    """The indices of each run of one class, along the Viterbi path through each window's class probabilities."""
    scores = np.log(np.maximum(probabilities, np.finfo(np.float32).tiny))
    path = viterbi(scores, switching(scores.shape[1], CHANGE_COST))
    return [list(run) for _, run in groupby(range(len(path)), path.__getitem__)]


def label(classifier: Classifier, music: list[MusicWindow]) -> Floats:
    """Fill in the spans, each from the whole run that it is part of, and return the mean of their probabilities."""
    calibrate, shares = classifier.spec.calibration.probabilities, []
    for run in runs([calibrate(window.log_probabilities) for window in music]):
        members = [music[index] for index in run]
        pooled = calibrate(np.concatenate([each.log_probabilities for each in members]))
        probabilities = classifier.distribution.discount(pooled, Embeddings.join(each.embeddings for each in members))
        for span in (member.span for member in members):
            span.genre, span.probability = classifier.verdict(probabilities), round(float(probabilities.max()), 4)
            span.reason = None if span.genre else "uncertain"
            shares.append(probabilities)
    mean: Floats = np.mean(shares, axis=0)
    return mean
