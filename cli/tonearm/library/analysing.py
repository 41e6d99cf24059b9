"""Analysing a file, and asking only for what is not known yet."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from tonearm.client import Analysis, ApiError, Client
from tonearm.errors import CommandError
from tonearm.library.batch import Outcome, failure
from tonearm.library.cue import CueSheets, Track
from tonearm.library.ledger import Ledger, Versions
from tonearm_shared.contract.registry import ANSWERS, SERVICE_OF, by_service
from tonearm_shared.models.cards import Card
from tonearm_shared.problems import Problem

if TYPE_CHECKING:
    from tonearm.library.cutting import Cutter

AUDIO = "audio"

Cards = Mapping[str, Sequence[Card]]


def current_versions(client: Client, cards: Cards, answers: Sequence[str]) -> dict[str, str]:
    """What each answer depends on."""
    if down := [name for name in answers if SERVICE_OF[name] not in cards]:
        raise CommandError(f"No answer from {' or '.join(down)}. Try again, or choose other analyses with --include.")
    versions = {
        name: " ".join(sorted(f"{card.name}@{card.version}" for card in cards[SERVICE_OF[name]])) for name in answers
    }
    for name in answers:
        if ANSWERS[name].follows_catalog:
            versions[name] += f" catalog@{client.catalog().revision}"
    return versions | {AUDIO: ""}


def services_for(ledger: Ledger, paths: Sequence[Path], answers: Sequence[str]) -> list[str]:
    """Those that give the answers, and the library if it may hold some."""
    return [*by_service(answers), *(["library"] if ledger.any_in_library(paths) else [])]


def recall(ledger: Ledger, key: str, versions: Versions) -> Analysis | None:
    parts = ledger.read(key, versions)
    try:
        return Analysis.model_validate({name: json.loads(text) for name, text in parts.items()})
    except ValidationError:  # nothing is stored, or a later release stored it in another shape
        return None


class Analyser:
    def __init__(self, client: Client, ledger: Ledger, answers: Sequence[str], sheets: CueSheets | None = None) -> None:
        """With `sheets`, an album in one file is analysed track by track."""
        self._client, self._ledger, self._answers, self._sheets = client, ledger, answers, sheets
        self._cards = client.models()
        self._versions = current_versions(client, self._cards, answers)

    def is_done(self, path: Path) -> bool:
        """A forecast that reads no file, so a file that was moved counts as not done."""
        with suppress(OSError):
            if sha256 := self._ledger.known_digest(path):
                return self._ledger.holds(sha256, self._versions) or self._ledger.is_in_library(sha256)
        return False

    def analyse(self, path: Path) -> Outcome[Analysis]:
        sha256 = self._ledger.digest(path)
        if self._sheets and (tracks := self._sheets.tracks(path)):
            return self._analyse_album(path, sha256, tracks)
        return self._complete(path, sha256, sha256, lambda missing: self._client.analyze(path, include=missing))

    def is_unchanged(self, path: Path, analysis: Analysis) -> bool:
        with suppress(OSError):
            return self._ledger.digest(path) == analysis.audio.sha256
        return False

    def carry_over(self, path: Path, analysis: Analysis, genre: str | None) -> None:
        """Move the answers of a file that was just tagged to its new digest, as the sound is the same."""
        analysis.audio.sha256 = self._ledger.digest(path)
        if genre:
            analysis.audio.tags.genre = genre
            analysis = analysis.model_copy(update={"hits": None})  # the rank depends on the genre tag
        self._remember(analysis.audio.sha256, analysis)

    def _analyse_album(self, path: Path, sha256: str, tracks: list[Track]) -> Outcome[Analysis]:
        from tonearm.library.cutting import cutting  # FFmpeg is slow to load

        with ExitStack() as stack:
            opened: Callable[[], Cutter] = cache(lambda: stack.enter_context(cutting(path)))

            def ask(track: Track, missing: list[str]) -> Analysis:
                try:
                    with opened().cut(track) as cut:
                        analysis = self._client.analyze(cut, include=missing)
                except Problem as problem:
                    raise ApiError(problem.code, problem.detail) from problem
                opened().describe(analysis.audio, track, self._ledger.digest(path))
                return analysis

            outcomes = [self._complete(path, sha256, _track_key(sha256, each), partial(ask, each)) for each in tracks]
        errors = dict.fromkeys(outcome.error for outcome in outcomes if outcome.error)
        skipped = all(outcome.skipped for outcome in outcomes)
        return Outcome(path, None, " ".join(errors) or None, skipped, list(zip(tracks, outcomes, strict=True)))

    def _complete(self, path: Path, sha256: str, key: str, ask: Callable[[list[str]], Analysis]) -> Outcome[Analysis]:
        """What the ledger holds under `key`, with the rest asked for."""
        known = self._recall(key)
        missing = [name for name in self._answers if getattr(known, name, None) is None]
        if not missing:
            return Outcome(path, known, skipped=True)
        try:
            analysis = ask(missing)
        except ApiError as refusal:
            return failure(path, refusal, known)
        if analysis.audio.sha256 != sha256:
            return Outcome(path, error="The file changed while it was being read.")
        if known and not analysis.audio.skipped:  # an answer from tags alone does not look for damage
            analysis.audio.skipped = known.audio.skipped
        self._remember(key, analysis)
        kept = {name: getattr(known, name) for name in self._answers if name not in missing}
        error = " ".join(f"{name}: {problem.detail}" for name, problem in analysis.errors.items())
        return Outcome(path, analysis.model_copy(update=kept), error or None)

    def _recall(self, key: str) -> Analysis | None:
        known = recall(self._ledger, key, self._versions)
        if "library" in self._cards and self._ledger.is_in_library(key) and (kept := self._from_library(key)):
            return kept.model_copy(update={name: part for name, part in known or () if part})
        return known

    def _from_library(self, sha256: str) -> Analysis | None:
        """Those of a track's answers that are wanted and current."""
        from tonearm_shared.contract.tracks import outdated

        if not (track := self._client.library.find(sha256)):
            return None
        stored = self._client.library.track(track.id, events="events" in self._answers).analysis
        stale = outdated(track.models, self._cards)
        for name in self._answers:
            answer = ANSWERS[name].follows_catalog and getattr(stored, name)
            if answer and not self._versions[name].endswith(answer.catalog_revision):
                stale.append(name)
        current = {name: getattr(stored, name) for name in self._answers if name not in stale}
        return Analysis(audio=stored.audio, **current)

    def _remember(self, key: str, analysis: Analysis) -> None:
        for name, version in self._versions.items():
            if part := getattr(analysis, name):
                self._ledger.write(key, name, version, part.model_dump_json().encode())


def _track_key(sha256: str, track: Track) -> str:
    return hashlib.sha256(json.dumps([sha256, track.start, track.end, track.tags], sort_keys=True).encode()).hexdigest()
