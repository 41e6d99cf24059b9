"""Analyses in other tools' formats: one document, or a folder with one for each file."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from tonearm.client import Analysis
from tonearm.commands.output.destination import check_output, fits_its_name, write_text
from tonearm.errors import CommandError, describe
from tonearm.library.batch import Outcome, Outcomes
from tonearm.library.files import path_text
from tonearm.library.replacing import clear_drafts
from tonearm_shared.exports import COLLECTIONS, FORMATS, FormatName, export


def check_destination(name: FormatName, output: Path | None, files: Sequence[Path], *, is_single: bool) -> str:
    """Whether the export is one `document` or a `folder`."""
    if name in COLLECTIONS or (is_single and not (output and output.is_dir())):
        check_output(output, files, lambda path: path.suffix.lower() != FORMATS[name].suffix or fits_its_name(path))
        if output and output.is_file() and output.suffix.lower() != FORMATS[name].suffix:  # as after `-o *.mp3`
            raise CommandError(f"--output would replace a file of another kind. End it in {FORMATS[name].suffix}.")
        return "document"
    if output is None or output.is_file():
        raise CommandError(f"The {name} format holds one recording. Give --output a folder for the files.")
    return "folder"


def write_document(name: FormatName, output: Path | None, outcomes: Outcomes) -> None:
    tracks = ((_location(outcome.path), answer) for outcome, answer in _usable(name, outcomes))
    if first := next(tracks, None):  # an earlier export is not replaced by an empty one
        if name in COLLECTIONS:
            texts = [COLLECTIONS[name](chain([first], tracks))]
        else:
            texts = [export(answer, name, location) for location, answer in [first, *tracks]]
        write_text(output, texts)


def write_folder(name: FormatName, output: Path, paths: Sequence[Path], outcomes: Outcomes, *, replace: bool) -> None:
    """The folders are mirrored. `song.mp3.lab` cannot take the place of a user's own `song.lab` or `song.txt`."""
    root = os.path.commonpath([_location(path if path.is_dir() else path.parent) for path in paths])
    output.mkdir(parents=True, exist_ok=True)
    cleared: set[Path] = set()
    for outcome, answer in _usable(name, outcomes):
        location = _location(outcome.path)
        target = output / (os.path.relpath(location, root) + FORMATS[name].suffix)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.parent not in cleared:
                cleared.add(target.parent)
                clear_drafts(target)
            if target.is_file() and target.stat().st_size and not fits_its_name(target):
                outcome.error = f"The export was not written: {path_text(target)} is a file of another kind."
            elif replace or not target.exists():
                write_text(target, [export(answer, name, location)])
        except OSError as error:
            outcome.error = f"The export was not written: {describe(error)}"


def _usable(name: FormatName, outcomes: Outcomes) -> Iterator[tuple[Outcome[Analysis], Analysis]]:
    """The others have an error, which is reported as they pass."""
    for outcome in outcomes:
        if outcome.result and all(getattr(outcome.result, answer) for answer in FORMATS[name].needs):
            yield outcome, outcome.result


def _location(path: Path) -> str:
    """Absolute, with links left as they are: a DJ program knows a track by the path it was given."""
    return os.path.abspath(path)  # noqa: PTH100
