"""`tonearm analyze`."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Literal, get_args

import typer

from tonearm.commands.options import Jobs, Json, Url
from tonearm.errors import CommandError
from tonearm_shared.contract.registry import ANALYSES

TAGS = "Tags"
OUTPUT_HELP = "Write a .csv, .ndjson, .parquet or .json file, by its name. With --format, a file or a folder."
Export = Literal["jams", "lab", "audacity", "rekordbox", "traktor", "spotify", "audio-features"]
EXPORT_HELP = f"Write another tool's format: {', '.join(get_args(Export))}."
TAG_ANSWERS = {
    "genre": "genre",
    "bpm": "segments",
    "key": "segments",
    "mood": "features",
    "energy": "features",
    "live": "liveness",
}
DEFAULT_TAGS = ("genre", "bpm", "key")
TAGS_HELP = f"Any of {', '.join(TAG_ANSWERS)}, joined by commas. The default is {','.join(DEFAULT_TAGS)}."

app = typer.Typer()


def chosen(lists: list[str] | None, choices: Collection[str], noun: str) -> list[str]:
    """The names in an option's comma-separated values, in the order of `choices`."""
    names = {name.strip() for text in lists or [] for name in text.split(",")} - {""}
    if unknown := sorted(names.difference(choices)):
        is_rhythm = "segments" in choices and {"tempo", "bpm", "key", "beats"} & names
        hint = " Tempo, key and beats come with segments." if is_rhythm else ""
        raise CommandError(f"There is no {noun} {unknown[0]!r}. Choose from {', '.join(choices)}.{hint}")
    return [name for name in choices if name in names]


@app.command(rich_help_panel="Analysis")
def analyze(
    paths: Annotated[list[Path], typer.Argument(help="Audio or video files, cue sheets, and folders to search.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help=OUTPUT_HELP)] = None,
    as_json: Json = False,
    export: Annotated[Export | None, typer.Option("--format", metavar="NAME", help=EXPORT_HELP)] = None,
    include: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help=f"Any of {', '.join(ANALYSES)}, joined by commas. The default is all."),
    ] = None,
    encoding: Annotated[
        str, typer.Option(metavar="NAME", help="Of cue sheets, such as windows-1251 or shift_jis.")
    ] = "utf-8",
    jobs: Jobs = None,
    url: Url = None,
    write_tags: Annotated[
        bool, typer.Option("--write-tags", help="Fill empty tags with what is likely right.", rich_help_panel=TAGS)
    ] = False,
    tags: Annotated[list[str] | None, typer.Option(metavar="NAMES", help=TAGS_HELP, rich_help_panel=TAGS)] = None,
    key_notation: Annotated[
        Literal["standard", "camelot"] | None,
        typer.Option(help="Write F#m, which is the default, or 11A.", rich_help_panel=TAGS),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace those tags even where they are filled.", rich_help_panel=TAGS)
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the tags, and replace no file.", rich_help_panel=TAGS)
    ] = False,
) -> None:
    """Find the genre, tempo, key, sections, liveness, song and rank of files and folders.

    What is done is remembered, so the same command goes on after Ctrl-C, and later analyses only what is new.
    """
    from tonearm.commands.output.analyses import Report
    from tonearm.commands.output.progress import running
    from tonearm.commands.output.terminal import counted, note
    from tonearm.commands.session import connected, default_jobs
    from tonearm.library.analysing import Analyser, services_for
    from tonearm.library.cue import CueSheets
    from tonearm.library.files import select
    from tonearm.library.ledger import open_ledger
    from tonearm.library.replacing import clear_drafts
    from tonearm_shared.settings import Settings

    if (tags or key_notation or overwrite or dry_run) and not write_tags:
        raise CommandError("--tags, --key-notation, --overwrite and --dry-run go with --write-tags.")
    fields = (chosen(tags, TAG_ANSWERS, "tag") or DEFAULT_TAGS) if write_tags else ()
    sheets = CueSheets(encoding)
    selection = select(file for path in paths for file in sheets.named_by(path))
    files, tag_answers = selection.files, {TAG_ANSWERS[name] for name in fields}
    report = Report(paths, files, output, as_json=as_json, export=export, tag_answers=tag_answers, dry_run=dry_run)
    answers = report.answers(chosen(include, ANALYSES, "analysis"))
    clear_drafts(*files)
    with (
        open_ledger(Settings().home) as ledger,
        connected(url, services_for(ledger, files, answers)) as client,
    ):
        # An export describes a file as other programs play it, which is whole.
        analyser = Analyser(client, ledger, answers, None if export else sheets)
        done = [path for path in files if analyser.is_done(path)]
        run = running("Analysing", analyser.analyse, files, jobs or default_jobs(url), done, bar=report.has_bar)
        with run as (outcomes, counts):
            if write_tags:
                from tonearm.commands.output.tags import Tagger

                notation = key_notation or "standard"
                tagger = Tagger(analyser, sheets, fields, notation, overwrite, dry_run, not report.takes_stdout)
                outcomes = tagger.tagging(outcomes)
            report.write(outcomes)
    if not report.is_single:
        others = f" Passed over {counted(selection.passed_over, 'other file')}, such as covers and playlists."
        note(
            f"{counted(len(files), 'file')}: {counts['new']:,} analysed, {counts['skipped']:,} done before, "
            f"{counts['failed']:,} failed.{others if selection.passed_over else ''}"
        )
    if write_tags:
        note(f"{'Would tag' if dry_run else 'Tagged'} {counted(tagger.tagged, 'file')}.")
    if counts["failed"] == len(files):
        raise typer.Exit(1)
