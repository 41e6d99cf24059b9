"""A chart's training table: releases, their results, and any further columns of numbers."""

import gzip
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tonearm_hits.features import Floats
from tonearm_hits.releases import COLUMNS, Release, parse_releases
from tonearm_shared.problems import InvalidInput
from tonearm_shared.tables import Column, DateOrder, Limits, Table, read_table
from tonearm_shared.tables.columns import HeaderMatcher, name_key

LIMITS = Limits(max_rows=2_000_000, max_json_depth=1)
SPLIT = Column("split")
# Ids follow the order in which rows were collected, which a later release does not share.
IDENTIFIER = re.compile(r"(?i:(?:^|[\W_])(?:ids?|index|upc|ean)$|^unnamed|^(?:#|no\.?|row)$)|[a-z]I[Dd]s?$")
LOOKS_NUMERIC = re.compile(r"[-+(\u2212]?[\d.,][\d.,' ]*(?:e[-+]?\d+)?[-)%]?", re.IGNORECASE)
NUMERIC_SHARE = 0.5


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


def read_dataset(path: Path, target: str, ignore: Collection[str] = (), date_order: DateOrder | None = None) -> Dataset:
    """Read a CSV file, gzipped or not. Rows with no target, or `excluded` as their `split`, are left out."""
    data = gzip.decompress(path.read_bytes()) if path.suffix.lower() == ".gz" else path.read_bytes()

    def read(columns: Iterable[Column]) -> Table:
        return read_table(data, list(columns), LIMITS, date_order=date_order)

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
    texts = read([Column(target, required=True), *map(Column, others)])
    numbers = tuple(name for name in others if _looks_numeric(texts[name]))
    # Whole-number columns also take yes and no.
    target_column = Column(target, "number" if _looks_numeric(texts[target]) else "integer", required=True)
    table = read([*known, SPLIT, target_column, *(Column(name, "number") for name in numbers)])

    rows = [row for row in table.rows() if row[target] is not None and (row["split"] or "").lower() != "excluded"]
    targets = np.array([row[target] for row in rows], float)
    if len(set(targets)) < 2:
        raise InvalidInput(f"The column {target!r} needs at least two different values to learn from.")
    is_test = np.array([(row["split"] or "").lower() == "test" for row in rows])
    return Dataset(parse_releases(rows, numbers), targets, is_test, numbers, is_flag=set(targets) == {0, 1})


def _looks_numeric(cells: list[str | None]) -> bool:
    """Most, not all: one mistyped cell should get a message, not silently cost the column."""
    filled = [cell for cell in cells if cell]
    return sum(bool(LOOKS_NUMERIC.fullmatch(cell)) for cell in filled) > NUMERIC_SHARE * len(filled)
