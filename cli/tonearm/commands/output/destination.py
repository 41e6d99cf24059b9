"""Where an answer goes: a file that is replaced only once it is whole, or standard output.

A command calls `check_output` before its work, and writes through `destination` or `write_text`.
"""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from tonearm.commands.output.terminal import printable
from tonearm.errors import CommandError
from tonearm.library.files import path_text
from tonearm.library.replacing import clear_drafts, replacing

HEAD_BYTES = 1024
# How each kind of output starts. Any other kind is plain text.
SIGNATURES = {
    ".parquet": rb"PAR1",
    ".xml": rb".*<DJ_PLAYLISTS",
    ".nml": rb".*<!-- Written by Tonearm -->",  # never Traktor's own collection.nml
    ".cue": rb'(\xef\xbb\xbf)?REM COMMENT "Tonearm"',  # never a rip's or a recorder's sheet
    **dict.fromkeys((".json", ".jams", ".ndjson", ".jsonl"), rb"(\xef\xbb\xbf)?\s*[\[{]"),
}
PLAIN_TEXT = rb"[^\0]*\Z"


def is_screen(output: Path | None) -> bool:
    return output is None and sys.stdout.isatty()


def fits_its_name(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(re.match(SIGNATURES.get(path.suffix.lower(), PLAIN_TEXT), file.read(HEAD_BYTES), re.DOTALL))


def check_output(
    output: Path | None, inputs: Iterable[Path] = (), is_same_kind: Callable[[Path], bool] = fits_its_name
) -> None:
    """Refuse before the work what would fail or do harm after it, and clear what a killed run left."""
    if output is None:
        return
    name, target = printable(path_text(output)), Path(os.path.realpath(output))
    if output.is_dir():
        raise CommandError(f"{name} is a folder. Give the output a file's name.")
    if output.exists() and not output.is_file():
        return
    if not target.parent.is_dir():
        raise CommandError(f"The folder for {name} does not exist. Make it first.")
    if os.statvfs(target.parent).f_flag & os.ST_RDONLY:
        raise CommandError(f"{name} is on a read-only disk. Choose another place.")
    if not all(os.access(path, os.W_OK) for path in (target, target.parent) if path.exists()):
        raise CommandError(f"{name} may not be written. Choose another place.")
    if output.exists() and target in {Path(os.path.realpath(path)) for path in inputs}:
        raise CommandError(f"{name} is also an input, and would be lost. Choose another name.")
    if output.exists() and output.stat().st_size and not is_same_kind(output):
        raise CommandError(f"{name} is a file of another kind, and would be lost. Choose another name.")
    clear_drafts(target)


@contextmanager
def destination(output: Path | None, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """A failure to write names the file."""
    if output and (output.is_file() or not output.exists()):
        with replacing(output, mode) as draft:
            yield draft
        return
    try:
        if output:  # a pipe or a device is written to, never replaced
            with output.open("wb") as stream:
                yield stream
        else:
            yield sys.stdout.buffer
    except OSError as error:
        error.filename = error.filename or str(output or "Standard output")
        raise


def write_text(output: Path | None, pieces: Iterable[str]) -> None:
    """UTF-8, written as it comes."""
    screen = is_screen(output)
    with destination(output) as file:
        is_draft = output is not None and file.seekable()  # which nobody reads until it is whole
        for piece in pieces:
            file.write((_shown(piece) if screen else piece).encode())
            if not is_draft:
                file.flush()


def _shown(text: str) -> str:
    lines = text.replace("\r\n", "\n").split("\n")
    return "\n".join("\t".join(map(printable, line.split("\t"))) for line in lines)
