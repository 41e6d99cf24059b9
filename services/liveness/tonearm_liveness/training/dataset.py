"""The recordings that the model for sound is trained on, decoded once and kept on disk."""

from pathlib import Path

import numpy as np
import pandas as pd

from tonearm_liveness.features import RATE
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.augment import Ambience, normalise
from tonearm_shared.training.cache import cached
from tonearm_shared.training.corpus import read_corpus
from tonearm_shared.training.files import AUDIO_SUFFIXES, audio_files, digest
from tonearm_shared.training.folds import grouped_folds

PER_COLLECTION = 240  # tracks, so that no one kind of music drowns the others
# One is read from the data folder, one is half speech, and one is a source of the labelled clips.
OTHER_COLLECTIONS = ("gtzan", "music-speech", "excerpts")
COLUMNS = ["path", "source", "group"]
CALIBRATION_ONE_IN = 3  # artists
TEST_CROWDS = ("yarg_start", "libreoffice_applause", "tuxmath_cheer", "lmms_applause", "frozenbubble_applause")


def samples_of(path: Path, cache: Path) -> Floats:
    """At an RMS of one, in half precision, and mapped: a library does not fit in memory."""
    stored = cache / "audio" / f"{digest(path)}.npy"
    return cached(stored, lambda: normalise(load_samples(path, RATE)).astype(np.float16), mapped=True)


def labelled_clips(data: Path) -> pd.DataFrame:
    """Real live and studio excerpts, with the `source` that each came from."""
    rows = pd.read_csv(data / "liveness/clips.csv")
    return rows.assign(path=[data / "liveness" / file for file in rows.file])


def gtzan_clips(data: Path, *splits: str) -> pd.DataFrame:
    rows = pd.read_csv(data / "genre/gtzan/clips.csv").dropna(subset="file")
    rows = rows[rows.split.isin(splits)]
    return rows.assign(path=[data / "genre/gtzan" / file for file in rows.file], source="gtzan", group=rows.artist)


def studio_library(data: Path, corpus: Path | None, tracks: Path | None, seed: int) -> pd.DataFrame:
    """Ordinary music, nearly all from studios, by artists that the labelled clips do not have."""
    tables = [gtzan_clips(data, "train", "valid")]
    if corpus:
        rows = read_corpus(corpus, split="train")
        usable = rows.path.map(lambda path: path.suffix in AUDIO_SUFFIXES and path.exists())
        usable &= ~rows.collection.isin(OTHER_COLLECTIONS)
        tables.append(rows[usable].assign(source=rows.collection))
    if tracks:
        tables.append(pd.DataFrame([(path, "tracks", path.stem) for path in audio_files(tracks)], columns=COLUMNS))
    library = pd.concat([table[COLUMNS] for table in tables], ignore_index=True).fillna("")
    library = library[~library.group.str.casefold().isin(labelled_clips(data).artist.str.casefold())]
    return library.sample(frac=1, random_state=seed).groupby("source").head(PER_COLLECTION).reset_index(drop=True)


def training_tracks(
    data: Path, corpus: Path | None, tracks: Path | None, recordings: pd.DataFrame | None, seed: int
) -> pd.DataFrame:
    """The `labelled` clips and recordings, and the library. An artist is either `in_scenes` or kept for calibration."""
    library, clips = studio_library(data, corpus, tracks, seed), labelled_clips(data)
    for_scenes, _ = grouped_folds(library.source + library.group, library.source, seed, CALIBRATION_ONE_IN)[0]
    library = library.assign(live=0, labelled=False, in_scenes=library.index.isin(for_scenes))
    tables = [clips.assign(labelled=True, in_scenes=False), library]
    if recordings is not None:
        in_scenes = (recordings.live == 0) & ~recordings.source.isin(clips.source)
        tables.append(recordings.assign(labelled=True, in_scenes=in_scenes))
    return pd.concat(tables, ignore_index=True)


def split_ambience(data: Path) -> tuple[Ambience, dict[str, Floats]]:
    """What scenes are made from, and the crowds that are only ever scored."""
    ambience = Ambience.load(data / "ambience", RATE)
    return ambience, {name: ambience.crowds.pop(name) for name in list(ambience.crowds) if name.startswith(TEST_CROWDS)}
