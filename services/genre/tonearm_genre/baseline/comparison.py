"""The published comparison on GTZAN, under a random split and under the artist-filtered one.

The random split draws on the training and validation clips alone, so the test clips are never trained on.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.model_selection import train_test_split

from tonearm_genre.baseline.descriptors import COLUMNS, TABLE_RATE, describe
from tonearm_genre.baseline.spectrogram import spectrogram
from tonearm_genre.patches import PATCH_SECONDS, WINDOW_SECONDS
from tonearm_genre.training.clips import INDEX, TRAINING_SPLITS
from tonearm_genre.training.methods import Method, fit_published, reads
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.cache import Arrays, extract_all
from tonearm_shared.training.metrics import Metrics

TABLE = "features_30_sec.csv"
METHODS: tuple[Method, ...] = ("logistic", "knn", "svm", "forest", "mlp", "dnn", "cnn")
EXCERPTS = 5  # every second one of the ten in a clip
CHECKED_EVERY = 10  # clips, for the check against the table
HELD_SHARE = 0.2
SEED = 0


@dataclass(frozen=True)
class Rows:
    features: Floats
    genres: NDArray[np.str_]
    splits: NDArray[np.str_]

    def divide(self, split: str) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Rows to fit and rows to score. At random, one clip's excerpts land on both sides."""
        known = np.flatnonzero(np.isin(self.splits, TRAINING_SPLITS))
        if split == "artist":
            return known, np.flatnonzero(self.splits == "test")
        fit, held = train_test_split(known, test_size=HELD_SHARE, stratify=self.genres[known], random_state=SEED)
        return fit, held


@dataclass(frozen=True)
class Outcome:
    method: Method
    setting: str
    truth: NDArray[np.str_]
    found: NDArray[np.str_]


def _inputs(path: Path) -> Arrays:
    samples = np.resize(load_samples(path, TABLE_RATE), WINDOW_SECONDS * TABLE_RATE)
    excerpts = samples.reshape(EXCERPTS, -1)[:, : PATCH_SECONDS * TABLE_RATE]
    return {
        "descriptors": np.stack([describe(excerpt, TABLE_RATE) for excerpt in excerpts]),
        "short": np.stack([spectrogram(excerpt, TABLE_RATE) for excerpt in excerpts]),
        "whole": spectrogram(samples, TABLE_RATE)[None],
    }


def _table_row(path: Path) -> Arrays:
    return {"row": describe(load_samples(path, TABLE_RATE), TABLE_RATE)[None]}


class Comparison:
    def __init__(self, gtzan: Path, cache: Path | None) -> None:
        index = pd.read_csv(gtzan / INDEX).query("split != 'excluded'")
        table = pd.read_csv(gtzan / TABLE, index_col="filename").loc[index.name + ".wav", COLUMNS].to_numpy(np.float32)
        genres, splits = index.genre.to_numpy(str), index.split.to_numpy(str)

        def extracted(clips: NDArray[np.intp], extract: Callable[[Path], Arrays]) -> tuple[NDArray[np.intp], Arrays]:
            found = extract_all([gtzan / file for file in index.file.iloc[clips]], extract, extract.__name__, cache)
            read = [arrays for arrays in found if arrays]
            joined = {key: np.concatenate([arrays[key] for arrays in read]) for key in read[0]}
            return clips[[arrays is not None for arrays in found]], joined

        clips, ours = extracted(np.flatnonzero(index.file.notna()), _inputs)
        checked, remade = extracted(clips[::CHECKED_EVERY], _table_row)
        self._theirs, self._ours = table[checked], remade["row"]
        excerpts = clips.repeat(EXCERPTS)
        self._rows = {
            ("descriptors", WINDOW_SECONDS): Rows(table, genres, splits),
            ("descriptors", PATCH_SECONDS): Rows(ours["descriptors"], genres[excerpts], splits[excerpts]),
            ("spectrogram", WINDOW_SECONDS): Rows(ours["whole"], genres[clips], splits[clips]),
            ("spectrogram", PATCH_SECONDS): Rows(ours["short"], genres[excerpts], splits[excerpts]),
        }

    def agreement(self) -> Metrics:
        """Our features of the audio against the table's, for each family of columns."""
        gaps = np.median(np.abs(self._ours - self._theirs), axis=0) / self._theirs.std(axis=0)
        correlations = pd.DataFrame(self._ours).corrwith(pd.DataFrame(self._theirs))
        offsets = {"harmony_mean": "offsets", "perceptr_mean": "offsets"}  # the codec removes these
        families = [offsets.get(name, name.rsplit("_", 1)[0].rstrip("0123456789")) for name in COLUMNS]
        frame = pd.DataFrame({"correlation": correlations, "median gap in standard deviations": gaps})
        by_family: Metrics = frame.groupby(families, sort=False).mean().to_dict("index")
        return by_family

    def sizes(self) -> Metrics:
        return {
            f"{kind}, {seconds} s": {
                f"{split}: {side}": len(indices)
                for split in ("random", "artist")
                for side, indices in zip(("fitted", "scored"), rows.divide(split), strict=True)
            }
            for (kind, seconds), rows in self._rows.items()
        }

    def outcomes(self, method: Method, steps: int | None = None) -> Iterator[Outcome]:
        for split in ("random", "artist"):
            model = None
            for seconds in (WINDOW_SECONDS, PATCH_SECONDS):
                rows = self._rows[reads(method), seconds]
                fit, held = rows.divide(split)
                classes, labels = np.unique(rows.genres[fit], return_inverse=True)
                # The CNN learns on 3 s crops either way, and by artist both lengths have the same clips to learn from.
                if model is None or (method, split) != ("cnn", "artist"):
                    model = fit_published(method, rows.features[fit], labels, SEED, steps)
                found = classes[model.predict_proba(rows.features[held]).argmax(axis=1)]
                yield Outcome(method, f"{seconds} s, {split}", rows.genres[held], found)
