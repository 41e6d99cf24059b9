"""Labelled clips, from a folder for each class or from collections with an index."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

from tonearm_shared.problems import InvalidInput
from tonearm_shared.training.files import audio_files

INDEX = "clips.csv"
TRAINING_SPLITS = ("train", "valid")


@dataclass(frozen=True)
class Clip:
    path: Path
    label: str
    collection: str = "own"
    artist: str = ""  # empty if only the file's tags can tell
    split: str = "train"


def artist_key(name: str) -> str:
    """The same for `The Beatles` and `beatles`, so that two collections agree on who is who."""
    return re.sub(r"^the\s|\W", "", name.casefold())


def _indexed(index: Path) -> list[Clip]:
    with index.open(encoding="utf-8-sig", newline="") as file:
        table = csv.DictReader(file)
        if missing := {"file", "genre", "artist", "split"} - set(table.fieldnames or ()):
            raise InvalidInput(f"{index} lacks the columns {', '.join(sorted(missing))}.")
        # A genre's unnamed artists may all be one, so they stay together.
        return [
            Clip(
                path=index.parent / row["file"],
                label=row["genre"],
                collection=index.parent.name,
                artist=row["artist"] or f"unnamed {row['genre']}",
                split=row["split"],
            )
            for row in table
            if row["file"]
        ]


def _foldered(data: Path) -> list[Clip]:
    places = ((path, path.relative_to(data).parts[:-1]) for path in audio_files(data))
    return [Clip(path, folders[0], artist="".join(folders[1:2])) for path, folders in places if folders]


def collections_root(data: Path) -> Path:
    return data / "genre" if any(data.glob(f"genre/*/{INDEX}")) else data


def read_clips(data: Path) -> list[Clip]:
    """`data` holds `COLLECTION/clips.csv`, or `CLASS/song.mp3`, or `CLASS/ARTIST/song.mp3`."""
    indexes = sorted(collections_root(data).glob(f"*/{INDEX}"))
    clips = [clip for index in indexes for clip in _indexed(index)] if indexes else _foldered(data)
    if not clips:
        raise InvalidInput(f"{data} has no clips. Give it a folder for each genre, with that genre's audio inside.")
    return clips
