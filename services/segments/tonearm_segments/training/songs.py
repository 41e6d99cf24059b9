"""Find the annotated songs in a folder, and split them by artist."""

import csv
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tonearm_segments.training.annotations import SALAMI_FILES, Annotation, read_lab, read_salami
from tonearm_shared.problems import InvalidInput
from tonearm_shared.training.corpus import read_corpus
from tonearm_shared.training.files import audio_files

MIDI_SUFFIXES = (".mid", ".midi")
SUFFIXES = (*MIDI_SUFFIXES, ".aac", ".aif", ".aiff", ".flac", ".m4a", ".mp3", ".ogg", ".opus", ".wav")
TEST_ONE_IN = 6  # of the artists, where no index gives the split


@dataclass(frozen=True)
class Song:
    path: Path
    split: str
    group: str  # the artist or album, which stays on one side of a fold
    collection: str
    annotation: Annotation

    @property
    def is_midi(self) -> bool:
        return self.path.suffix.lower() in MIDI_SUFFIXES

    @property
    def has_audio(self) -> bool:
        return self.path.suffix != ".csv"

    @property
    def is_recording(self) -> bool:
        return self.has_audio and not self.is_midi


def _annotation(path: Path, salami: dict[str, Path]) -> Annotation | None:
    if path.with_suffix(".lab").is_file():
        return read_lab(path.with_suffix(".lab"))
    folder = salami.get(path.stem) or salami.get(path.parent.name)
    return read_salami(next(folder / name for name in SALAMI_FILES if (folder / name).is_file())) if folder else None


def read_songs(folder: Path) -> list[Song]:
    """`x.mp3` goes with `x.lab`, or with a SALAMI folder named `x`. A `tracks.csv` may give `file,split,group`."""
    rows: dict[Path, dict[str, str]] = {}
    for index in folder.rglob("tracks.csv"):
        with index.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.DictReader(file)
            if "file" not in (reader.fieldnames or []):
                raise InvalidInput(f"{index} needs a `file` column, and commas between its columns.")
            rows |= {index.parent / row["file"]: row for row in reader}
    folders = (found.parents[name.count("/")] for name in SALAMI_FILES for found in folder.rglob(name))
    salami = {path.name: path for path in folders}
    songs = []
    for path in audio_files(folder, SUFFIXES):
        row = rows.get(path, {})
        phrases = "phrase" in (row.get("label_quality") or "")  # which are finer than sections
        if not phrases and (annotation := _annotation(path, salami)):
            group = row.get("group") or path.relative_to(folder).as_posix()
            collection = path.stem.rstrip("0123456789_") if path.suffix.lower() in MIDI_SUFFIXES else "recordings"
            split = row.get("split") or ("test" if zlib.crc32(group.encode()) % TEST_ONE_IN == 1 else "train")
            songs.append(Song(path, split, group, collection, annotation))
    if not songs:
        raise InvalidInput(f"{folder} holds no audio or MIDI file with a .lab file or a SALAMI annotation of its name.")
    return songs


def corpus_songs(corpus: Path) -> list[Song]:
    """The songs of `sections.csv`. One that has chroma in place of audio needs Spotify's analysis too, for beats."""
    songs = []
    for _, rows in read_corpus(corpus, "sections.csv").query("label != 'silence'").groupby("file"):
        song, names = rows.iloc[0], list(rows.label)
        if set(names) == {"chorus"}:
            edges = np.unique([0, *rows.start, *rows.end, song.seconds])
            labels = ["chorus" if start in set(rows.start) else "" for start in edges[:-1]]
            annotation = Annotation(edges, labels, choruses_only=True)
        else:
            # A verse with a guitar solo is still a verse; "chorus/C" has a letter of its own.
            labels = [name if "/" in name else [*re.findall("[a-z]+", name), name][0] for name in names]
            annotation = Annotation(np.array([0, *rows.start[1:], rows.end.iloc[-1]]), labels, names)
        if song.path.suffix != ".csv" or analysis_of(song.path).is_file():
            songs.append(Song(song.path, song.split, song.group, song.collection, annotation))
    return songs


def all_songs(data: Path | None, corpus: Path | None) -> list[Song]:
    return (read_songs(data) if data else []) + (corpus_songs(corpus) if corpus else [])


def analysis_of(chroma: Path) -> Path:
    return chroma.parent.parent / "spotify" / f"{chroma.stem}.json"
