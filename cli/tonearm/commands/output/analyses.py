"""The output of `tonearm analyze`, as its options choose it."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tonearm.client import Analysis
from tonearm.commands.output import exports
from tonearm.commands.output.destination import check_output, is_screen
from tonearm.commands.output.rows import COLUMNS, flat_row
from tonearm.commands.output.summary import summary
from tonearm.commands.output.tables import kind_of, write_json, write_json_list, write_rows
from tonearm.commands.output.terminal import note, say
from tonearm.errors import CommandError
from tonearm.library.batch import Outcome
from tonearm.library.files import path_text
from tonearm.library.tags import Values
from tonearm_shared.contract.registry import ANALYSES
from tonearm_shared.exports import FORMATS, FormatName, check_included

Outcomes = Iterator[Outcome[Analysis]]
TAG_SERVICES = ("genre", "segments")


class Report:
    """Checks the options at once, so that a mistake shows before hours of work and not after them."""

    def __init__(
        self,
        paths: Sequence[Path],
        files: Sequence[Path],
        output: Path | None,
        *,
        as_json: bool,
        export: FormatName | None,
        tagging: bool,
    ) -> None:
        self._paths, self._output, self._export, self._tagging = paths, output, export, tagging
        self.is_single = len(paths) == 1 and not paths[0].is_dir()
        if export and as_json:
            raise CommandError("Give --json or --format, not both.")
        if export:
            self._kind = exports.check_destination(export, output, files, is_single=self.is_single)
        elif output or as_json:
            check_output(output, files)
            self._kind = kind_of(output, as_json)
        else:
            self._kind = "tags" if tagging else "summary" if self.is_single else "csv"
        self.takes_stdout = output is None and self._kind != "tags"
        self.has_bar = not (self.is_single or (self.takes_stdout and is_screen(output)))

    def services(self, named: list[str]) -> list[str]:
        """Those that the user named, or else those that the output can show."""
        wanted = set(TAG_SERVICES if self._tagging else ())
        if self._kind != "tags":
            wanted.update(FORMATS[self._export].answers if self._export else ANALYSES)
        services = named or [name for name in ANALYSES if name in wanted]
        if self._export:
            check_included(self._export, services)
        if self._tagging and not set(TAG_SERVICES).intersection(services):
            raise CommandError("Tags come from genre and segments, so --include must name one of them.")
        return services

    def write(self, outcomes: Outcomes) -> None:
        if self._export and self._kind == "folder" and self._output:
            exports.write_folder(self._export, self._output, self._paths, outcomes)
        elif self._export:
            exports.write_document(self._export, self._output, outcomes)
        elif self._kind == "tags":
            deque(outcomes, maxlen=0)
        elif self._kind == "json" and not self.is_single:
            write_json_list(self._output, map(_whole, outcomes))
        elif self._kind in ("json", "summary"):
            for outcome in outcomes:
                self._write_one(outcome)
        else:
            write_rows(self._output, self._kind, COLUMNS, map(flat_row, outcomes))

    def _write_one(self, outcome: Outcome[Analysis]) -> None:
        if outcome.result and self._kind == "json":
            write_json(self._output, _whole(outcome))
        elif outcome.result:
            for line in summary(outcome.path, outcome.result):
                say(line)


def _whole(outcome: Outcome[Analysis]) -> dict[str, Any]:
    answer = outcome.result.model_dump(mode="json") if outcome.result else {}
    return {"path": path_text(outcome.path), **answer, "error": outcome.error}


def list_tags(
    outcomes: Outcomes,
    tag: Callable[[Outcome[Analysis]], Values],
    counts: Counter[str],
    *,
    dry_run: bool,
    to_stdout: bool,
) -> Outcomes:
    """Tag each file as it passes. This is the main thread, so Ctrl-C removes a half-written copy."""
    for outcome in outcomes:
        if written := tag(outcome):
            counts["tagged"] += 1
            values = ", ".join(f"{name} {value}" for name, value in written.items())
            line = f"{path_text(outcome.path)}: {'would write' if dry_run else 'wrote'} {values}"
            (say if to_stdout else note)(line)
        yield outcome
