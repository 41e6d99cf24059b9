"""Tagging each file as it passes, and saying what was written."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from tonearm.client import Analysis
from tonearm.commands.output.terminal import chance, note, say
from tonearm.library.analysing import Analyser
from tonearm.library.batch import Outcome, Outcomes
from tonearm.library.cue import CueSheets
from tonearm.library.files import path_text
from tonearm.library.tagging.editors import TagError
from tonearm.library.tagging.values import KeyNotation, Value, is_not_music, tag_values
from tonearm.library.tagging.writing import write_tags

FIELD_NAMES = {"live": "releasetype"}  # where the tag is not called as --tags calls it


@dataclass
class Tagger:
    analyser: Analyser
    sheets: CueSheets
    fields: Collection[str]
    notation: KeyNotation
    overwrite: bool
    dry_run: bool
    to_stdout: bool
    tagged: int = 0

    def tagging(self, outcomes: Outcomes) -> Outcomes:
        """This is the main thread, so Ctrl-C removes a half-written copy."""
        for outcome in outcomes:
            try:
                if line := self._tag(outcome):
                    (say if self.to_stdout else note)(f"{path_text(outcome.path)}: {line}")
            except TagError as error:
                outcome.error = f"{outcome.error or ''} No tags were written: {error}".strip()
            yield outcome

    def _tag(self, outcome: Outcome[Analysis]) -> str:
        path, analysis = outcome.path, outcome.result
        if outcome.tracks or (analysis and self.sheets.tracks(path)):
            return "left alone, as it holds several tracks" if self.dry_run else ""
        # The file may have been tagged a moment ago under another name, or by another program.
        if analysis is None or not self.analyser.is_unchanged(path, analysis):
            return ""
        if is_not_music(analysis):
            return "left alone, as it does not sound like music" if self.dry_run else ""
        found = tag_values(analysis, self.notation)
        values = {FIELD_NAMES.get(name, name): value for name, value in found if name in self.fields}
        sure = {name: value.text for name, value in values.items() if value.is_sure}
        written = write_tags(path, sure, overwrite=self.overwrite, dry_run=self.dry_run) if sure else {}
        self.tagged += bool(written)
        if self.dry_run:
            unsure = [name for name in values if name not in sure]
            parts = {"would write": written, "too unsure of": unsure}
            return "; ".join(f"{verb} {_listed(values, names)}" for verb, names in parts.items() if names)
        if not written:
            return ""
        self.analyser.carry_over(path, analysis, written.get("genre"))
        return "wrote " + ", ".join(f"{name} {text}" for name, text in written.items())


def _listed(values: Mapping[str, Value], names: Collection[str]) -> str:
    return ", ".join(
        f"{name} {text}" + ("" if confidence is None else f" ({chance(confidence)} sure)")
        for name, (text, confidence) in values.items()
        if name in names
    )
