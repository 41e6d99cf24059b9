"""A chart's training table: releases, their results, and any further columns of numbers."""

import gzip
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tonearm_hits.features import Floats
from tonearm_hits.releases import COLUMNS, Release, parse_releases
from tonearm_shared.problems import InvalidInput
from tonearm_shared.tables import Column, DateOrder, Table, read_table
from tonearm_shared.tables.header import HeaderMatcher, name_key

MAX_ROWS = 2_000_000
SPLIT = Column("split")
# Ids follow the order in which rows were collected, which a later release does not share.
IDENTIFIER = re.compile(r"(?i:(?:^|[\W_])(?:ids?|index|upc|ean)$|^unnamed|^(?:#|no\.?|row)$)|[a-z]I[Dd]s?$")
LOOKS_NUMERIC = re.compile(r"[-+(\u2212]?[\d.,][\d.,' ]*(?:e[-+]?\d+)?[-)%]?", re.IGNORECASE)
NUMERIC_SHARE = 0.5
# `tonearm analyze` writes these. Its own forecast is no feature, and nor is how sure it was of its other answers.
OWN_FORECAST = ("rank", "rank_low", "rank_high")
OWN_CONFIDENCE = "_confidence"


@dataclass(frozen=True)
class Source:
    """A table to learn from, and how to read it."""

    path: Path
    target: str = "rank"
    ignore: Sequence[str] = ()
    date_order: DateOrder | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Dataset:
    releases: list[Release]
    targets: Floats
    is_test: NDArray[np.bool_]
    number_columns: tuple[str, ...] = ()
    is_flag: bool = False

    def __len__(self) -> int:
        return len(self.releases)

    @cached_property
    def days(self) -> Floats:
        return np.array([release.day for release in self.releases])

    @property
    def has_dates(self) -> bool:
        return len(np.unique(self.days[np.isfinite(self.days)])) > 1

    def take(self, rows: NDArray[np.intp]) -> Self:
        releases = [self.releases[row] for row in rows]
        return replace(self, releases=releases, targets=self.targets[rows], is_test=self.is_test[rows])


def read_dataset(source: Source) -> Dataset:
    """Read a table, gzipped or not. Rows with no target, or `excluded` as their `split`, are left out."""
    path, target, ignore = source.path, source.target, source.ignore
    data = gzip.decompress(path.read_bytes()) if path.suffix.lower() == ".gz" else path.read_bytes()

    def read(columns: Iterable[Column]) -> Table:
        return read_table(data, list(columns), MAX_ROWS, charset=source.encoding, date_order=source.date_order)

    matcher = HeaderMatcher(COLUMNS)
    known = [replace(column, required=False) for column in COLUMNS if column.name not in matcher.match(ignore)]
    # These are asked for only so that a misspelt name is refused, and so that they do not count as unread.
    spare = [Column(name, required=True) for name in ignore if not matcher.match([name])]
    # A year beside a date, or an ignored title, is one of `COLUMNS` under another name.
    others = [
        name
        for name in read([*known, SPLIT, Column(target, required=True), *spare]).unread
        if name_key(name) and not (IDENTIFIER.search(name) or matcher.match([name]))
    ]
    if "rank_low" in others and "rank_high" in others and "sha256" in others:
        if name_key(target) == "rank":
            _refuse_own_forecast(read(Column(name, "number") for name in OWN_FORECAST))
        others = [name for name in others if name not in OWN_FORECAST and not name.endswith(OWN_CONFIDENCE)]
    texts = read([Column(target, required=True), *map(Column, others)])
    numbers = tuple(name for name in others if _looks_numeric(texts[name]))
    # Whole-number columns also take yes and no.
    target_column = Column(target, "number" if _looks_numeric(texts[target]) else "integer", required=True)
    table = read([*known, SPLIT, target_column, *(Column(name, "number") for name in numbers)])

    splits = [(split or "").lower() for split in table["split"]]
    rows = [row for row, value in enumerate(table[target]) if value is not None and splits[row] != "excluded"]
    columns = {name: [values[row] for row in rows] for name, values in table.columns.items()}
    targets = np.array(columns[target], float)
    if len(set(targets)) < 2:
        raise InvalidInput(f"The column {target!r} needs at least two different values to learn from.")
    is_test = np.array([splits[row] == "test" for row in rows])
    return Dataset(parse_releases(columns, numbers), targets, is_test, numbers, is_flag=set(targets) == {0, 1})


def _refuse_own_forecast(table: Table) -> None:
    """Unless the user has written real ranks over it."""
    rows = zip(*(table[name] for name in OWN_FORECAST), strict=True)
    if all(rank is None or (None not in (low, high) and low <= rank <= high) for rank, low, high in rows):
        raise InvalidInput(
            "In a table from `tonearm analyze`, rank is Tonearm's own forecast. "
            "Add a column with the real results, and name it with --target."
        )


def _looks_numeric(cells: list[str | None]) -> bool:
    """Most, not all: one mistyped cell should get a message, not silently cost the column."""
    filled = [cell for cell in cells if cell]
    return sum(bool(LOOKS_NUMERIC.fullmatch(cell)) for cell in filled) > NUMERIC_SHARE * len(filled)
