"""The output of `tonearm analyze`, as its options choose it."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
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
from tonearm.library.batch import Outcome, Outcomes
from tonearm.library.cue import Track
from tonearm.library.files import path_text
from tonearm_shared.contract.registry import ANALYSES, ON_REQUEST
from tonearm_shared.exports import FORMATS, FormatName, check_included


class AllFailed(Exception):
    """Raised where the output would be finished, so that its draft is dropped."""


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
        tag_answers: Collection[str],
        dry_run: bool,
    ) -> None:
        """`tag_answers` are those that tags are to be written from."""
        self._paths, self._output, self._export = paths, output, export
        self._tag_answers, self._dry_run = tag_answers, dry_run
        self.is_single = len(files) == len(paths) == 1 and not paths[0].is_dir()
        if export and as_json:
            raise CommandError("Give --json or --format, not both.")
        if export:
            self._kind = exports.check_destination(export, output, files, is_single=self.is_single)
        elif output or as_json:
            check_output(output, files)
            self._kind = kind_of(output, as_json)
        else:
            self._kind = "tags" if tag_answers else "summary" if self.is_single else "csv"
        self.takes_stdout = output is None and self._kind != "tags"
        self.has_bar = not (self.is_single or (self.takes_stdout and is_screen(output)))

    def answers(self, named: list[str]) -> list[str]:
        """Those that the user named, or else those that the output can show."""
        wanted = set(self._tag_answers)
        if self._kind != "tags":
            wanted.update(FORMATS[self._export].answers if self._export else ANALYSES)
        answers = named or [name for name in ANALYSES if name in wanted]
        if self._export:
            check_included(self._export, answers)
            answers += [name for name in ON_REQUEST if name in wanted]
        if self._tag_answers and set(answers).isdisjoint(self._tag_answers):
            sources = " and ".join(sorted(self._tag_answers))
            raise CommandError(f"The tags come from {sources}, so --include must name one of them.")
        return answers

    def write(self, outcomes: Outcomes) -> None:
        """Neither a dry run nor one in which every file failed replaces an earlier output."""
        if not (self._output and self._output.is_file()):
            self._write(outcomes)
        elif self._dry_run:
            deque(outcomes, maxlen=0)
            note(f"{path_text(self._output)} is left as it was, as this is a dry run.")
        else:
            try:
                self._write(_unless_all_fail(outcomes))
            except AllFailed:
                note(f"{path_text(self._output)} is left as it was, as every file failed.")

    def _write(self, outcomes: Outcomes) -> None:
        if self._export and self._kind == "folder" and self._output:
            exports.write_folder(self._export, self._output, self._paths, outcomes, replace=not self._dry_run)
        elif self._export:
            exports.write_document(self._export, self._output, outcomes)
        elif self._kind == "tags":
            deque(outcomes, maxlen=0)
        elif self._kind == "summary":
            for track, outcome in _by_track(outcomes):
                for line in summary(outcome.path, outcome.result, track) if outcome.result else ():
                    say(line)
        elif self._kind == "json" and self.is_single:
            (outcome,) = outcomes
            if outcome.tracks:
                write_json_list(self._output, (_whole(*each) for each in _by_track([outcome])))
            elif outcome.result:
                write_json(self._output, _whole(None, outcome))
        elif self._kind == "json":
            write_json_list(self._output, (_whole(*each) for each in _by_track(outcomes)))
        else:
            write_rows(self._output, self._kind, COLUMNS, (flat_row(*each) for each in _by_track(outcomes)))


def _unless_all_fail(outcomes: Outcomes) -> Outcomes:
    all_failed = True
    for outcome in outcomes:
        yield outcome
        all_failed = all_failed and outcome.has_failed
    if all_failed:
        raise AllFailed


def _by_track(outcomes: Iterable[Outcome[Analysis]]) -> Iterator[tuple[Track | None, Outcome[Analysis]]]:
    for outcome in outcomes:
        if any(track.has_unread_text for track, _ in outcome.tracks):
            note(f"{path_text(outcome.path)}: names in its cue sheet were left out. Give their --encoding.")
        yield from outcome.tracks
        if not outcome.tracks:
            yield None, outcome


def _whole(track: Track | None, outcome: Outcome[Analysis]) -> dict[str, Any]:
    answer = outcome.result.model_dump(mode="json") if outcome.result else {}
    place = {"track": track.number, "start": round(track.start, 3)} if track else {}
    return {"path": path_text(outcome.path), **place, **answer, "error": outcome.error}
