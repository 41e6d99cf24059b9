"""Analysing a file, and asking only for what is not known yet."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from tonearm.client import Analysis, ApiError, Client
from tonearm.errors import CommandError
from tonearm.library.batch import Outcome, failure
from tonearm.library.ledger import Ledger
from tonearm.library.tags import TagError, Values, measured_tags, write_tags

AUDIO = "audio"


def current_versions(client: Client, services: Sequence[str]) -> dict[str, str]:
    """What each service's answers depend on."""
    cards = client.models()
    if down := [name for name in services if name not in cards]:
        raise CommandError(f"No answer from {' or '.join(down)}. Try again, or choose other analyses with --include.")
    versions = {name: " ".join(sorted(f"{card.name}@{card.version}" for card in cards[name])) for name in services}
    if "identify" in versions:
        versions["identify"] += f" catalog@{client.catalog().revision}"
    return versions | {AUDIO: ""}


class Analyser:
    def __init__(self, client: Client, ledger: Ledger, services: Sequence[str]) -> None:
        self._client, self._ledger, self._services = client, ledger, services
        self._versions = current_versions(client, services)

    def is_done(self, path: Path) -> bool:
        """A forecast that reads no file, so a file that was moved counts as not done."""
        with suppress(OSError):
            if sha256 := self._ledger.known_digest(path):
                return self._ledger.holds(sha256, self._versions)
        return False

    def analyse(self, path: Path) -> Outcome[Analysis]:
        sha256 = self._ledger.digest(path)
        known = self._recall(sha256)
        missing = [name for name in self._services if getattr(known, name, None) is None]
        if not missing:
            return Outcome(path, known, skipped=True)
        try:
            analysis = self._client.analyze(path, include=missing)
        except ApiError as refusal:
            return failure(path, refusal, known)
        if analysis.audio.sha256 != sha256:
            return Outcome(path, error="The file changed while it was being read.")
        self._remember(analysis)
        kept = {name: getattr(known, name) for name in self._services if name not in missing}
        error = " ".join(f"{name}: {problem.detail}" for name, problem in analysis.errors.items())
        return Outcome(path, analysis.model_copy(update=kept), error or None)

    def tag(self, outcome: Outcome[Analysis], *, overwrite: bool, dry_run: bool) -> Values:
        """Write the file's tags and return them. Its answers move to its new digest, as the sound is the same."""
        if (analysis := outcome.result) is None or not (values := measured_tags(analysis)):
            return {}
        audio = analysis.audio
        try:
            if self._ledger.digest(outcome.path) != audio.sha256:
                return {}  # tagged a moment ago under another name, or by another program
            written = write_tags(
                outcome.path, values, tagged_genre=audio.tags.genre, overwrite=overwrite, dry_run=dry_run
            )
        except (TagError, OSError) as error:
            outcome.error = f"{outcome.error or ''} No tags were written: {error}".strip()
            return {}
        if written and not dry_run:
            audio.sha256 = self._ledger.digest(outcome.path)
            if "genre" in written:
                audio.tags.genre = str(written["genre"])
                analysis = analysis.model_copy(update={"hits": None})  # the rank depends on the genre tag
            self._remember(analysis)
        return written

    def _recall(self, sha256: str) -> Analysis | None:
        parts = self._ledger.read(sha256, self._versions)
        try:
            return Analysis.model_validate({name: json.loads(text) for name, text in parts.items()})
        except ValidationError:  # nothing is stored, or another release stored it in another shape
            return None

    def _remember(self, analysis: Analysis) -> None:
        for name, version in self._versions.items():
            if part := getattr(analysis, name):
                self._ledger.write(analysis.audio.sha256, name, version, part.model_dump_json().encode())
