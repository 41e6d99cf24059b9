"""What earlier runs found out: the digest of each file, and the answers for each digest.

The answers for a file that is in the library are there alone. The ledger then only remembers to look there.
"""

import hashlib
import os
import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from tonearm.errors import CommandError
from tonearm.library.files import stamp

# The number is the format's. Another format gets another file, as all that is in one can be worked out again.
FILE_NAME = "ledger-1.sqlite"
IN_LIBRARY = "library"  # the name of an empty part
BUSY_SECONDS = 60
DISK_ERRORS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")
SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS files (path BLOB PRIMARY KEY, stamp TEXT NOT NULL, sha256 TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS parts (
    sha256 TEXT NOT NULL, name TEXT NOT NULL, version TEXT NOT NULL, json BLOB NOT NULL, PRIMARY KEY (sha256, name)
);
"""

Versions = Mapping[str, str]
"""For each part of an analysis, what it depends on besides the file."""


class Ledger:
    """Safe to share between threads, and between processes on one home."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._lock = threading.Lock()

    def known_digest(self, path: Path) -> str | None:
        """The file's SHA-256 if it has not been touched since it was last read."""
        rows = self._run("SELECT sha256 FROM files WHERE path = ? AND stamp = ?", _key(path), stamp(path))
        return rows[0][0] if rows else None

    def knows(self, path: Path) -> bool:
        """Whether a file was ever read there."""
        return bool(self._run("SELECT 1 FROM files WHERE path = ?", _key(path)))

    def digest(self, path: Path) -> str:
        if known := self.known_digest(path):
            return known
        before = stamp(path)
        with path.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        self._run("REPLACE INTO files VALUES (?, ?, ?)", _key(path), before, sha256)
        return sha256

    def holds(self, sha256: str, versions: Versions) -> bool:
        stored = dict(self._run("SELECT name, version FROM parts WHERE sha256 = ?", sha256))
        return versions.items() <= stored.items()

    def read(self, sha256: str, versions: Versions) -> dict[str, bytes]:
        """The JSON of those parts that were stored at these versions."""
        rows = self._run("SELECT name, version, json FROM parts WHERE sha256 = ?", sha256)
        return {name: zlib.decompress(json) for name, version, json in rows if versions.get(name) == version}

    def write(self, sha256: str, name: str, version: str, json: bytes) -> None:
        self._run("REPLACE INTO parts VALUES (?, ?, ?, ?)", sha256, name, version, zlib.compress(json))

    def hand_over(self, sha256: str, names: Iterable[str]) -> None:
        """Drop the parts that the library now holds."""
        self.write(sha256, IN_LIBRARY, "", b"")
        for name in names:
            self._run("DELETE FROM parts WHERE sha256 = ? AND name = ?", sha256, name)

    def is_in_library(self, sha256: str) -> bool:
        return self.holds(sha256, {IN_LIBRARY: ""})

    def any_in_library(self, paths: Iterable[Path]) -> bool:
        """A file that must be read first may be any of them, so it counts if the library has been used at all."""
        for path in paths:
            with suppress(OSError):
                if not (sha256 := self.known_digest(path)):
                    return bool(self._run("SELECT 1 FROM parts WHERE name = ? LIMIT 1", IN_LIBRARY))
                if self.is_in_library(sha256):
                    return True
        return False

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            return self._database.execute(statement, values).fetchall()


def _key(path: Path) -> bytes:
    return os.fsencode(os.path.realpath(path))  # Path.resolve raises on a link to itself


@contextmanager
def open_ledger(home: Path) -> Iterator[Ledger]:
    path = home.expanduser() / FILE_NAME
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o600)  # it lists the user's files
    try:
        database = sqlite3.connect(path, BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        with closing(Ledger(database)) as ledger:
            database.executescript(SCHEMA)
            yield ledger
    except sqlite3.Error as error:
        is_disk = getattr(error, "sqlite_errorname", "").startswith(DISK_ERRORS)
        advice = "Check that its disk has room and can be written" if is_disk else "Delete it to start afresh"
        raise CommandError(f"The record of finished work, {path}, cannot be used: {error}. {advice}.") from error
