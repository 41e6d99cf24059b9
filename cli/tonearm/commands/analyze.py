"""`tonearm analyze`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal, get_args

import typer

from tonearm.commands.options import Jobs, Json, Url
from tonearm.errors import CommandError
from tonearm_shared.contract.registry import ANALYSES

TAGS = "Tags"
OUTPUT_HELP = "Write a .csv, .ndjson, .parquet or .json file, by its name. With --format, a file or a folder."
Export = Literal["jams", "lab", "audacity", "rekordbox", "spotify"]
EXPORT_HELP = f"Write another tool's format: {', '.join(get_args(Export))}."

app = typer.Typer()


def named_services(include: list[str]) -> list[str]:
    names = {name.strip() for text in include for name in text.split(",")} - {""}
    if unknown := sorted(names.difference(ANALYSES)):
        hint = " Tempo, key and beats come with segments." if {"tempo", "bpm", "key", "beats"} & names else ""
        raise CommandError(f"There is no analysis {unknown[0]!r}. Choose from {', '.join(ANALYSES)}.{hint}")
    return [name for name in ANALYSES if name in names]


@app.command(rich_help_panel="Analysis")
def analyze(
    paths: Annotated[list[Path], typer.Argument(help="Audio or video files, and folders to search.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help=OUTPUT_HELP)] = None,
    as_json: Json = False,
    export: Annotated[Export | None, typer.Option("--format", metavar="NAME", help=EXPORT_HELP)] = None,
    include: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help=f"Any of {', '.join(ANALYSES)}, joined by commas. The default is all."),
    ] = None,
    jobs: Jobs = None,
    url: Url = None,
    write_tags: Annotated[
        bool, typer.Option("--write-tags", help="Fill empty genre, BPM and key tags.", rich_help_panel=TAGS)
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace those tags even where they are filled.", rich_help_panel=TAGS)
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the tags, and change no audio file.", rich_help_panel=TAGS)
    ] = False,
) -> None:
    """Find the genre, tempo, key, sections, liveness, song and rank of files and folders.

    What is done is remembered, so the same command goes on after Ctrl-C, and later analyses only what is new.
    """
    from tonearm.commands.output.analyses import Report, list_tags
    from tonearm.commands.output.progress import running
    from tonearm.commands.output.terminal import counted, note
    from tonearm.commands.session import connected, default_jobs
    from tonearm.library.analysing import Analyser
    from tonearm.library.files import select
    from tonearm.library.ledger import open_ledger
    from tonearm_shared.settings import Settings

    if (overwrite or dry_run) and not write_tags:
        raise CommandError("--overwrite and --dry-run go with --write-tags.")
    selection = select(paths)
    files = selection.files
    report = Report(paths, files, output, as_json=as_json, export=export, tagging=write_tags)
    services = report.services(named_services(include or []))
    with open_ledger(Settings().home) as ledger, connected(url, services) as client:
        analyser = Analyser(client, ledger, services)
        done = [path for path in files if analyser.is_done(path)]
        run = running("Analysing", analyser.analyse, files, jobs or default_jobs(url), done, bar=report.has_bar)
        with run as (outcomes, counts):
            if write_tags:
                tag = partial(analyser.tag, overwrite=overwrite, dry_run=dry_run)
                outcomes = list_tags(outcomes, tag, counts, dry_run=dry_run, to_stdout=not report.takes_stdout)
            report.write(outcomes)
    if not report.is_single:
        others = f" Passed over {counted(selection.passed_over, 'other file')}, such as covers and playlists."
        note(
            f"{counted(len(files), 'file')}: {counts['new']:,} analysed, {counts['skipped']:,} done before, "
            f"{counts['failed']:,} failed.{others if selection.passed_over else ''}"
        )
    if write_tags:
        note(f"{'Would tag' if dry_run else 'Tagged'} {counted(counts['tagged'], 'file')}.")
    if counts["failed"] == len(files):
        raise typer.Exit(1)
