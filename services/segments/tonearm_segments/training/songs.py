"""Find the annotated songs in a folder, and split them by artist."""

import csv
import zlib
from dataclasses import dataclass
from pathlib import Path

from tonearm_segments.training.annotations import SALAMI_FILES, Annotation, read_lab, read_salami
from tonearm_shared.problems import InvalidInput

MIDI_SUFFIXES = (".mid", ".midi")
SUFFIXES = (*MIDI_SUFFIXES, ".aac", ".aif", ".aiff", ".flac", ".m4a", ".mp3", ".ogg", ".opus", ".wav")
FOLDS = 6  # of the artists, one fold validates and, unless the index marks test songs, another tests


@dataclass(frozen=True)
class Song:
    path: Path
    split: str
    annotation: Annotation

    @property
    def is_midi(self) -> bool:
        return self.path.suffix.lower() in MIDI_SUFFIXES

    @property
    def collection(self) -> str:
        """Recordings, or for MIDI the name without its number, such as `rwc_p`."""
        return self.path.stem.rstrip("0123456789_") if self.is_midi else "recordings"


def _annotation(path: Path, salami: dict[str, Path]) -> Annotation | None:
    if path.with_suffix(".lab").is_file():
        return read_lab(path.with_suffix(".lab"))
    folder = salami.get(path.stem) or salami.get(path.parent.name)
    return read_salami(next(folder / name for name in SALAMI_FILES if (folder / name).is_file())) if folder else None


def _split(marked: str | None, group: str) -> str:
    fold = zlib.crc32(group.encode()) % FOLDS
    if marked not in (None, "", "train"):
        return str(marked)
    return "valid" if fold == 0 else "test" if fold == 1 and not marked else "train"


def read_songs(folder: Path) -> list[Song]:
    """`x.mp3` goes with `x.lab`, or with a SALAMI folder named `x`. A `tracks.csv` may give `file,split,group`."""
    rows: dict[Path, dict[str, str]] = {}
    for index in folder.rglob("tracks.csv"):
        with index.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            reader = csv.DictReader(file)
            if "file" not in (reader.fieldnames or []):
                raise InvalidInput(f"{index} needs a `file` column, and commas between its columns.")
            rows |= {index.parent / row["file"]: row for row in reader}
    folders = (found.parents[name.count("/")] for name in SALAMI_FILES for found in folder.rglob(name))
    salami = {path.name: path for path in folders}
    songs = []
    for path in sorted(path for path in folder.rglob("[!.]*") if path.suffix.lower() in SUFFIXES):
        row = rows.get(path, {})
        phrases = "phrase" in (row.get("label_quality") or "")  # which are finer than sections
        if not phrases and (annotation := _annotation(path, salami)):
            split = _split(row.get("split"), row.get("group") or path.relative_to(folder).as_posix())
            songs.append(Song(path, split, annotation))
    if not songs:
        raise InvalidInput(f"{folder} holds no audio or MIDI file with a .lab file or a SALAMI annotation of its name.")
    return songs
