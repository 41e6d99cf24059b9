"""From a recording to its genre, tags and timeline."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tonearm_genre import tags
from tonearm_genre.classifier import FORMAT, Classifier
from tonearm_genre.distribution import Distribution
from tonearm_genre.features import PARTS, SHIPPED, Embeddings, FeatureExtractor
from tonearm_genre.patches import MIN_SECONDS, windows
from tonearm_genre.runs import runs
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.analysis import Answers
from tonearm_shared.contract.genre import GenreResult, GenreSpan
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.engine import Engine
from tonearm_shared.models.cards import Card, read_card
from tonearm_shared.models.store import ModelStore

DEFAULT_MODEL = "default"
MUSIC = "music"  # the gate's class
MUSIC_FLOOR = 0.25  # low, since calling music noise is the worse mistake
MUSIC_SHARE = 0.25  # of the sounding windows: a jingle does not make a podcast music


@dataclass(frozen=True)
class Stretch:
    """A window that is not silent: its span in the timeline, and one row for each excerpt of what was found in it."""

    span: GenreSpan
    embeddings: Embeddings
    gate: Floats
    genre: Floats


class GenreModel(Classifier):
    def __init__(self, folder: Path, card: Card) -> None:
        super().__init__(folder, card)
        self.distribution = Distribution.load(folder)

    def verdict(self, probabilities: Floats) -> str | None:
        return (
            self.spec.classes[probabilities.argmax()]
            if probabilities.max() >= self.distribution.bounds.threshold
            else None
        )


def _style(classes: list[str], shares: Floats, strengths: Floats) -> str | None:
    """None if it names a class that the model has turned down: lacking the tag, musicnn calls classical music jazz."""
    style = tags.style(strengths)
    rejected = set(classes) - {classes[shares.argmax()]}
    return None if style and tags.is_class(style, rejected) else style


def _label(model: GenreModel, music: list[Stretch]) -> Floats:
    """Fill in the spans, each from the whole run that it is part of, and return the mean of their probabilities."""
    judge, shares = model.spec.calibration.probabilities, []
    for run in runs([judge(stretch.genre) for stretch in music]):
        members = [music[index] for index in run]
        log_probabilities, embeddings = (
            np.concatenate([each.genre for each in members]),
            Embeddings.join([each.embeddings for each in members]),
        )
        probabilities = model.distribution.discount(judge(log_probabilities), embeddings)
        for span in (member.span for member in members):
            span.genre, span.probability = model.verdict(probabilities), round(float(probabilities.max()), 4)
            span.reason = None if span.genre else "uncertain"
            shares.append(probabilities)
    return np.mean(shares, axis=0)


class GenreEngine(Engine):
    name = "genre"

    def load(self) -> None:
        self._extractor = FeatureExtractor()
        self._gate = Classifier(PARTS / "gate", read_card(PARTS / "gate"))
        self._models = ModelStore(SHIPPED, self.own_models, GenreModel, FORMAT)
        self._models.get(DEFAULT_MODEL)

    def cards(self) -> list[Card]:
        return [*self._models.cards(), self._extractor.card, self._gate.card]

    async def analyze(self, recording: Recording, wanted: Collection[str]) -> Answers:
        return Answers(audio=recording.info, genre=await self.workers.run(self.classify, recording))

    def classify(self, recording: Recording, model: str = DEFAULT_MODEL) -> GenreResult:
        classifier = self._models.get(model)
        classes, ref = classifier.spec.classes, classifier.card.ref
        if reason := recording.reason(MIN_SECONDS):
            return GenreResult(reason=reason, model=ref)
        timeline, sounding = self._extract(recording, classifier)
        if not sounding:
            return GenreResult(reason="silent", model=ref)
        music = self._music(sounding)
        shares = _label(classifier, music) if music else None
        if shares is None or len(music) < MUSIC_SHARE * len(sounding):
            return GenreResult(reason="not_music", timeline=timeline, model=ref)
        genre, strengths = (
            classifier.verdict(shares),
            np.concatenate([each.embeddings.tags for each in music]).mean(axis=0),
        )
        return GenreResult(
            genre=genre,
            reason=None if genre else "uncertain",
            probabilities={classes[index]: round(float(shares[index]), 4) for index in np.argsort(-shares)},
            style=_style(classes, shares, strengths),
            tags=tags.strongest(strengths),
            timeline=timeline,
            model=ref,
        )

    def _extract(self, recording: Recording, classifier: Classifier) -> tuple[list[GenreSpan], list[Stretch]]:
        """The timeline, in which every span is silent or not music until it is labelled, and its sounding part."""
        timeline, sounding = [], []
        for window in windows(recording):
            span = GenreSpan(start=window.start, end=window.end, reason="not_music" if window.patches else "silent")
            timeline.append(span)
            if window.patches:
                embeddings = self._extractor.extract(window.patches)
                gate, genre = (each.log_probabilities(window, embeddings) for each in (self._gate, classifier))
                sounding.append(Stretch(span, embeddings, gate, genre))
        return timeline, sounding

    def _music(self, sounding: list[Stretch]) -> list[Stretch]:
        judge, column = self._gate.spec.calibration.probabilities, self._gate.spec.classes.index(MUSIC)
        return [
            sounding[index]
            for run in runs([judge(stretch.gate) for stretch in sounding])
            if judge(np.concatenate([sounding[index].gate for index in run]))[column] >= MUSIC_FLOOR
            for index in run
        ]
