"""From one pass of the networks to a recording's genre, its features and its embedding."""

from collections.abc import Collection, Iterable
from typing import TypeVar

import numpy as np
from scipy.special import expit

from tonearm_genre import tags
from tonearm_genre.classifier import FORMAT, Classifier
from tonearm_genre.features import INSTRUMENTS_FILE, PARTS, SHIPPED, VOICE_FILE, Embeddings, FeatureExtractor
from tonearm_genre.heads import SUBGENRES, Heads, affine, voice_summary
from tonearm_genre.timeline import Timeline, extract_timeline, label
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.analysis import Answers
from tonearm_shared.contract.genre import FEATURES, MOODS, Embedding, FeaturesResult, GenreResult
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.engine import Engine
from tonearm_shared.models.cards import Card
from tonearm_shared.models.store import ModelStore
from tonearm_shared.music import music_timeline

Name = TypeVar("Name", bound=str)

DEFAULT_MODEL, FEATURES_MODEL = "default", "features"
SURE = 0.5  # of a mood or a subgenre: likelier than all the others together
SPEECHINESS = (0.04, 0.95)  # Spotify's usual values for a track with no speech, and for an audiobook
SPEECH_SECONDS = 60  # from the middle of a recording that is not music


def ranked(names: Iterable[Name], probabilities: Floats) -> dict[Name, float]:
    pairs = sorted(zip(names, probabilities.tolist(), strict=True), key=lambda pair: -pair[1])
    return {name: round(probability, 4) for name, probability in pairs}


def _if_sure(probabilities: dict[Name, float]) -> Name | None:
    return next((name for name, probability in probabilities.items() if probability > SURE), None)


def _speechiness(recording: Recording) -> float:
    start = max(0, (recording.duration - SPEECH_SECONDS) / 2)
    speech = music_timeline(recording, start, start + SPEECH_SECONDS).speech
    share = (speech if len(speech) else music_timeline(recording).speech).mean()
    return round(float(np.interp(share, (0, 1), SPEECHINESS)), 3)


class GenreEngine(Engine):
    name = "genre"

    def load(self) -> None:
        self._extractor = FeatureExtractor()
        self._instruments = np.load(PARTS / "instruments" / INSTRUMENTS_FILE)
        self._voice = np.load(PARTS / "voice" / VOICE_FILE)
        self._models = ModelStore(SHIPPED, self.own_models, Classifier, FORMAT)
        self._heads = ModelStore(PARTS, self.own_models / PARTS.name, lambda folder, card: (Heads.load(folder), card))
        self._models.get(DEFAULT_MODEL)
        self._heads.get(FEATURES_MODEL)

    def cards(self) -> list[Card]:
        return [*self._models.cards(), *self._heads.cards()]

    async def analyze(self, recording: Recording, wanted: Collection[str]) -> Answers:
        return await self.workers.run(self.answers, recording, wanted)

    def classify(self, recording: Recording, model: str = DEFAULT_MODEL) -> GenreResult:
        classifier = self._models.get(model)
        return self._genre(extract_timeline(recording, self._extractor, classifier), classifier)

    def answers(self, recording: Recording, wanted: Collection[str], model: str = DEFAULT_MODEL) -> Answers:
        answers, classifier = Answers(audio=recording.info), self._models.get(model) if "genre" in wanted else None
        timeline = extract_timeline(recording, self._extractor, classifier)
        if classifier:
            answers.genre = self._genre(timeline, classifier)
            if classifier.is_format_1 and len(wanted) > 1:  # its other patches must not change the other answers
                timeline = extract_timeline(recording, self._extractor, None)
        if "features" in wanted:
            answers.features = self._features(timeline, recording)
        if "embedding" in wanted:
            heads, card = self._heads.get(FEATURES_MODEL)
            vector = [] if timeline.reason else heads.vector(timeline.embeddings.mean).round(6).tolist()
            answers.embedding = Embedding(vector=vector, reason=timeline.reason, model=card.ref)
        return answers

    def _genre(self, timeline: Timeline, classifier: Classifier) -> GenreResult:
        result = GenreResult(reason=timeline.reason, timeline=timeline.spans, model=classifier.card.ref)
        if not timeline.music:
            return result
        shares = label(classifier, timeline.music)
        if timeline.reason:
            return result
        result.genre, result.probabilities = classifier.verdict(shares), ranked(classifier.spec.classes, shares)
        result.reason = None if result.genre else "uncertain"
        self._add_details(result, timeline.embeddings, classifier)
        return result

    def _add_details(self, result: GenreResult, embeddings: Embeddings, classifier: Classifier) -> None:
        _, *turned_down = result.probabilities
        lastfm = embeddings.tags.mean(axis=0)
        style, strengths = tags.style(lastfm), dict(zip(tags.TAGS, lastfm.tolist(), strict=True))
        if not classifier.is_format_1:  # which answers as it did when it was trained
            instruments = expit(affine(embeddings.units, self._instruments)).mean(axis=0)
            strengths = tags.with_instruments(strengths, instruments, result.probabilities)
            result.subgenres = ranked(SUBGENRES, self._heads.get(FEATURES_MODEL)[0].subgenres(embeddings.mean))
            result.subgenre = _if_sure(result.subgenres) if result.genre == "electronic" else None
        result.style = style if style in strengths and not tags.is_class(style, turned_down) else None
        result.tags = tags.strongest(strengths)

    def _features(self, timeline: Timeline, recording: Recording) -> FeaturesResult:
        heads, card = self._heads.get(FEATURES_MODEL)
        if timeline.reason:
            speechiness = _speechiness(recording) if timeline.reason == "not_music" else None
            return FeaturesResult(speechiness=speechiness, reason=timeline.reason, model=card.ref)
        embeddings = timeline.embeddings
        mean, voice = embeddings.mean, voice_summary(embeddings.units, self._voice)
        values, moods = (
            dict(zip(FEATURES, heads.values(mean, voice).round(3).tolist(), strict=True)),
            ranked(MOODS, heads.moods(mean)),
        )
        return FeaturesResult(**values, moods=moods, mood=_if_sure(moods), model=card.ref)
