"""Bringing the library into step with files and folders."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tonearm.client import ApiError, Client
from tonearm.errors import CommandError
from tonearm.library.analysing import AUDIO, current_versions, recall
from tonearm.library.batch import Outcome
from tonearm.library.files import path_text
from tonearm.library.ledger import Ledger
from tonearm_shared.contract.registry import ANALYSES, ON_REQUEST, SERVICE_OF
from tonearm_shared.contract.tracks import Copies, Track, outdated


class Stored(NamedTuple):
    id: int
    sha256: str
    is_current: bool


def location(path: Path) -> str:
    """Absolute, with links left as they are: a player knows a track by the path it was given."""
    return path_text(os.path.abspath(path))  # noqa: PTH100


def distinct_files(copies: Copies) -> Copies | None:
    """Without second names for one file, as through a link: whoever deleted such a "copy" would lose the file."""

    def identity(place: str) -> object:
        try:
            status = Path(place).stat()
        except OSError:
            return place
        return (status.st_dev, status.st_ino) if status.st_ino else place

    places = [place for track in copies.tracks for place in track.paths]
    links_last = sorted(places, key=lambda place: os.path.realpath(place) != place)
    kept = {identity(place): place for place in reversed(links_last)}.values()
    tracks = [
        track.model_copy(update={"paths": paths})
        for track in copies.tracks
        if (paths := [place for place in track.paths if place in kept]) or not track.paths
    ]
    return Copies(tracks=tracks) if sum(len(track.paths) or 1 for track in tracks) > 1 else None


class Collector:
    def __init__(self, client: Client, ledger: Ledger, paths: Iterable[Path]) -> None:
        self._library, self._ledger, self._cards = client.library, ledger, client.models()
        if "library" not in self._cards:
            raise CommandError("No answer from the library service. Check that the server has one, and try again.")
        served = [name for name in (*ANALYSES, *ON_REQUEST) if SERVICE_OF[name] in self._cards]
        self._versions = current_versions(client, self._cards, served)
        self._stored = {
            place: self._summary(track)
            for folder in [location(path) for path in paths if path.is_dir()]
            for track in self._library.tracks(folder=folder)
            for place in track.paths
            if Path(place).is_relative_to(folder)
        }

    def is_done(self, path: Path) -> bool:
        """It reads no file, so a file that was moved counts as not done."""
        with suppress(OSError):
            stored = self._stored.get(location(path))
            return bool(stored and stored.is_current and stored.sha256 == self._ledger.known_digest(path))
        return False

    def add(self, path: Path) -> Outcome[bool]:
        """The result says whether a known track was found at a new path."""
        sha256, place = self._ledger.digest(path), location(path)
        if self.is_done(path):
            if not self._ledger.is_in_library(sha256):
                self._ledger.hand_over(sha256, [])
            return Outcome(path, False, skipped=True)
        if (track := self._library.find(sha256)) and self._summary(track).is_current:
            if has_moved := place not in track.paths:
                self._library.add_path(track.id, place)
            self._ledger.hand_over(sha256, [AUDIO, *track.models])
            return Outcome(path, has_moved, skipped=True)
        added, _ = self._library.add(path, path=place, analysis=recall(self._ledger, sha256, self._versions))
        if errors := added.analysis.errors:
            return Outcome(path, False, " ".join(f"{name}: {problem.detail}" for name, problem in errors.items()))
        self._ledger.hand_over(added.sha256, [AUDIO, *added.models])
        return Outcome(path, False)

    def forget_gone(self, files: Iterable[Path], arrived: Iterable[Path], *, is_shared: bool) -> int:
        """Drop the paths that hold nothing any more, and say how many there were.

        They are those in the folders, and those from which a file that `arrived` may have been moved. A shared library
        also has other machines' paths, so there the ledger must know the path.
        """
        held = {place: stored.id for place, stored in self._stored.items()}
        new = set(map(location, arrived))
        for group in self._library.duplicates() if new else ():
            copies = {place: track.id for track in group.tracks for place in track.paths}
            if not new.isdisjoint(copies):
                held |= {place: copies[place] for place in copies if not is_shared or self._ledger.knows(Path(place))}
        gone = [place for place in held.keys() - map(location, files) if not os.path.lexists(place)]
        for place in gone:
            try:
                self._library.remove_path(held[place], place)
            except ApiError as error:
                if error.code != "not_found":
                    raise
        return len(gone)

    def _summary(self, track: Track) -> Stored:
        return Stored(track.id, track.sha256, not outdated(track.models, self._cards))
