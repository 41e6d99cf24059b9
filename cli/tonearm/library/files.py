"""The files that a list of paths stands for."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tonearm.errors import CommandError

# The format comes from a file's bytes, so names only rule out what usually lies beside music.
COMPANIONS = re.compile(
    r"\.(bmp|gif|heic|jpe?g|png|tiff?|webp"
    r"|cue|m3u8?|pls|xspf|accurip|ffp|log|md5|nfo|sfv|torrent"
    r"|docx?|html?|lrc|md|pdf|rtf|srt|txt|url|vtt"
    r"|asd|csv|db|ini|jams|jsonl?|lab|ndjson|parquet|sqlite|tmp|tsv|xml)",
    re.IGNORECASE,
)
ESCAPED_BYTE = re.compile("[\udc80-\udcff]")  # what decoding leaves of a byte that is not in the encoding
# Not every name with a leading dot: "...And Justice for All" is an album.
SYSTEM_PREFIXES = ("._", ".Trash")
SYSTEM_NAMES = frozenset(
    {".DS_Store", ".AppleDouble", ".Spotlight-V100", ".fseventsd", ".git", ".stversions", ".nomedia", ".directory"}
    | {"__MACOSX", "@eaDir", "#recycle", "$RECYCLE.BIN", "System Volume Information", "lost+found"}
)


@dataclass
class Selection:
    files: list[Path] = field(default_factory=list)
    passed_over: int = 0


def select(paths: Iterable[Path]) -> Selection:
    """Named files, and what may be audio in named folders, each once and in order of name."""
    selection = Selection()
    entered: set[Path] = set()
    seen: set[Path] = set()
    for given in paths:
        if not os.path.lexists(given):
            raise CommandError(f"There is no file or folder {path_text(given)}.")
        for path in _walk(given, entered) if given.is_dir() else [given]:
            if path != given and COMPANIONS.fullmatch(path.suffix):
                selection.passed_over += 1
            elif (place := Path(os.path.realpath(path.parent), path.name)) not in seen:
                seen.add(place)
                selection.files.append(path)
    if not selection.files:
        raise CommandError("No audio files were found there. Name a folder that holds some, or the files themselves.")
    return selection


def is_the_systems(path: Path) -> bool:
    return path.name in SYSTEM_NAMES or path.name.startswith(SYSTEM_PREFIXES)


def _walk(folder: Path, entered: set[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in entered:  # links may form a loop
        return
    entered.add(real)
    try:
        children = sorted(folder.iterdir())
    except OSError:
        yield folder  # and so becomes a row with its error
        return
    for child in children:
        if is_the_systems(child):
            continue
        if os.path.isdir(child):  # noqa: PTH112 (Path.is_dir raises where this answers no)
            yield from _walk(child, entered)
        else:
            yield child


def stamp(path: Path) -> str:
    """Changes whenever the file does. Taggers can put the modification time back, but not the change time."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):  # reading a pipe would wait for ever
        raise OSError("The folder cannot be read." if stat.S_ISDIR(status.st_mode) else "This is not a regular file.")
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def path_text(path: Path | str) -> str:
    r"""A path as valid Unicode, with `\xe9` for a byte that is not UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")
