"""Finding the audio in a folder of training data."""

import hashlib
from collections.abc import Collection
from pathlib import Path

AUDIO_SUFFIXES = frozenset(
    f".{name}"
    for name in "aac ac3 aif aifc aiff alac amr ape au caf dsf flac m4a m4b mka mkv mov mp2 mp3 mp4 mpc oga ogg opus "  # noqa: SIM905
    "tta w64 wav wave webm wma wv".split()
)


def audio_files(folder: Path, suffixes: Collection[str] = AUDIO_SUFFIXES) -> list[Path]:
    """Sorted, at any depth, following links to folders, and leaving out what is hidden."""
    files = []
    for path in sorted(folder.glob("[!.]*")):
        if not path.is_dir():
            files += [path] if path.suffix.lower() in suffixes else []
        elif not (path.is_symlink() and folder.resolve().is_relative_to(path.resolve())):  # a link back up never ends
            files += audio_files(path, suffixes)
    return files


def digest(path: Path) -> str:
    """Names a file by its content, so that a changed or namesake file is not taken for one already seen."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
