"""Labelled clips, from a folder for each class, from collections with an index, or from a corpus."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from tonearm_shared.contract.genre import FEATURES
from tonearm_shared.problems import InvalidInput
from tonearm_shared.training.corpus import read_corpus
from tonearm_shared.training.files import audio_files

INDEX = "clips.csv"
TRAINING_SPLITS = ("train", "valid")
LABEL_COLUMNS = {"features.csv": FEATURES, "moods.csv": ("positive", "aroused"), "genres.csv": ("genres", "subgenre")}


@dataclass(frozen=True)
class Clip:
    path: Path
    labels: tuple[str, ...]  # any of them is right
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
                labels=tuple(row["genre"].split(";")),
                collection=index.parent.name,
                artist=row["artist"] or f"unnamed {row['genre']}",
                split=row["split"],
            )
            for row in table
            if row["file"]
        ]


def _foldered(data: Path) -> list[Clip]:
    places = ((path, path.relative_to(data).parts[:-1]) for path in audio_files(data))
    return [Clip(path, folders[:1], artist="".join(folders[1:2])) for path, folders in places if folders]


def collections_root(data: Path) -> Path:
    return data / "genre" if any(data.glob(f"genre/*/{INDEX}")) else data


def read_clips(data: Path) -> list[Clip]:
    """`data` holds `COLLECTION/clips.csv`, or `CLASS/song.mp3`, or `CLASS/ARTIST/song.mp3`."""
    indexes = sorted(collections_root(data).glob(f"*/{INDEX}"))
    clips = [clip for index in indexes for clip in _indexed(index)] if indexes else _foldered(data)
    if not clips:
        raise InvalidInput(f"{data} has no clips. Give it a folder for each genre, with that genre's audio inside.")
    return clips


def corpus_clips(corpus: Path) -> list[Clip]:
    rows = read_corpus(corpus, "genres.csv").to_dict("records")
    return [
        Clip(row["path"], tuple(row["genres"].split(";")), row["collection"], row["group"], row["split"])
        for row in rows
    ]


def training_clips(data: Path | None, corpus: Path | None) -> list[Clip]:
    """Of both sources, without the artists that either keeps for testing."""
    if not (data or corpus):
        raise InvalidInput("Give --data, --corpus or both.")
    sources = [read_clips(data) if data else [], corpus_clips(corpus) if corpus else []]
    tested = [{artist_key(clip.artist) for clip in sources[0] if clip.split == "test"}, set()]
    if corpus:
        tested[1] = set(map(artist_key, read_corpus(corpus, split="test").group))
    return [
        clip
        for clips, elsewhere in zip(sources, reversed(tested), strict=True)
        for clip in clips
        if clip.split in TRAINING_SPLITS and artist_key(clip.artist) not in elsewhere
    ]


def read_labels(corpus: Path, split: str) -> pd.DataFrame:
    """A row for each recording that has any of Spotify's features, a mood or a genre; what it lacks is missing."""
    rows = read_corpus(corpus, split=split)
    for table, columns in LABEL_COLUMNS.items():
        rows = rows.merge(read_corpus(corpus, table)[["file", *columns]], "left", "file")
    quadrants = {(1, 1): "happy", (0, 1): "aggressive", (0, 0): "sad", (1, 0): "relaxed"}
    rows["mood"] = [quadrants.get(pair) for pair in zip(rows.positive, rows.aroused, strict=True)]
    return rows.dropna(how="all", subset=["energy", "mood", "genres"]).reset_index(drop=True)
