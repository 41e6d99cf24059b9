"""A corpus: `files.csv` gives each recording's `split` and `group`, and tables of labels join it on `file`."""

from pathlib import Path

import pandas as pd

from tonearm_shared.problems import InvalidInput

INDEX = "files.csv"
INDEX_COLUMNS = ("file", "collection", "group", "split")


def read_corpus(corpus: Path, table: str | None = None, split: str | None = None) -> pd.DataFrame:
    """The rows of a table such as `genres.csv`, or of the index alone, with the index's columns and a full `path`.

    Rows marked `excluded` are always left out. `group` is what must stay on one side of a fold, such as the artist.
    """
    for name in (INDEX, table or INDEX):
        if not (corpus / name).is_file():
            raise InvalidInput(f"The corpus {corpus} has no {name}.")
    rows = pd.read_csv(corpus / INDEX, dtype=dict.fromkeys(INDEX_COLUMNS, str))
    if missing := [name for name in INDEX_COLUMNS if name not in rows]:
        raise InvalidInput(f"{corpus / INDEX} lacks the columns {', '.join(missing)}.")
    if table:
        rows = pd.read_csv(corpus / table).merge(rows, on="file", suffixes=("", "_file"))
    rows = rows[rows.split != "excluded"]
    if split:
        rows = rows[rows.split == split]
    return rows.assign(path=[corpus / file for file in rows.file]).reset_index(drop=True)
