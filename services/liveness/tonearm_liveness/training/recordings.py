"""Whole concerts and studio songs, which `recordings.csv` lists by their public repositories and git objects."""

import subprocess
from pathlib import Path

import pandas as pd

from tonearm_shared.problems import InvalidInput

LISTING = Path(__file__).with_name("recordings.csv")


def whole_recordings(clones: Path, cache: Path) -> pd.DataFrame:
    """The listed rows, each with the `path` of its audio, from a folder of clones named `OWNER/NAME`."""
    rows, folder = pd.read_csv(LISTING, dtype={"blob": str}), cache / "recordings"
    folder.mkdir(parents=True, exist_ok=True)
    for source, blob in zip(rows.source, rows.blob, strict=True):
        read = subprocess.run(["git", "-C", clones / source, "cat-file", "blob", blob], capture_output=True)
        if read.returncode:
            raise InvalidInput(f"{clones / source} must be a full clone of that repository, with the object {blob}.")
        (folder / blob).write_bytes(read.stdout)
    return rows.assign(path=[folder / blob for blob in rows.blob], position="whole")
