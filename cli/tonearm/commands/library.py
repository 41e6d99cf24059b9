"""`tonearm library`, and those of its commands that change what is stored."""

from pathlib import Path
from typing import Annotated

import typer

from tonearm.commands import finding
from tonearm.commands.options import Encoding, Jobs, Json, TableOutput, Url
from tonearm.errors import CommandError
from tonearm_shared.contract.registry import SERVICES

UNMATCHED_COLUMNS = {"row": int, "title": str, "artist": str, "reason": str}
Name = Annotated[str | None, typer.Option(help="An empty text clears it.")]

app = typer.Typer(
    name="library", help="Keep analyses, and find tracks, playlists and duplicates.", no_args_is_help=True
)


@app.command()
def add(
    paths: Annotated[list[Path], typer.Argument(help="Audio files, and folders to search.")],
    jobs: Jobs = None,
    url: Url = None,
) -> None:
    """Analyse files and keep the answers. Run it again to follow new, moved and deleted files, and new models."""
    from tonearm.commands.output.progress import running
    from tonearm.commands.output.terminal import counted, note
    from tonearm.commands.session import connected, default_jobs
    from tonearm.library.collecting import Collector
    from tonearm.library.files import select
    from tonearm.library.ledger import open_ledger
    from tonearm_shared.settings import Settings

    files = select(paths).files
    with open_ledger(Settings().home) as ledger, connected(url, SERVICES) as client:
        collector = Collector(client, ledger, paths)
        done = [path for path in files if collector.is_done(path)]
        with running("Adding", collector.add, files, jobs or default_jobs(url), done) as (outcomes, counts):
            arrived = [each for each in outcomes if each.result or not (each.skipped or each.error)]
        gone = collector.forget_gone(files, (each.path for each in arrived), is_shared=bool(url))
    moved = sum(bool(each.result) for each in arrived)
    note(
        f"{counted(len(files), 'file')}: {counts['new']:,} analysed, {moved:,} moved or copied, "
        f"{counts['skipped'] - moved:,} there already, {counts['failed']:,} failed."
        + (f" Dropped {counted(gone, 'path')} with no file." if gone else "")
    )
    if counts["failed"] == len(files):
        raise typer.Exit(1)


@app.command()
def link(
    table: Annotated[Path, typer.Argument(help="A playlist as Exportify writes it.")],
    encoding: Encoding = None,
    output: TableOutput = None,
    as_json: Json = False,
    url: Url = None,
) -> None:
    """Give tracks their Spotify ids, and list the rows that stay unmatched."""
    from tonearm.commands.output.destination import check_output
    from tonearm.commands.output.tables import kind_of, show_or_write_rows, write_json
    from tonearm.commands.output.terminal import counted, note
    from tonearm.commands.session import check_input, connected

    check_input(table)
    check_output(output, [table])
    kind = kind_of(output, as_json)
    with connected(url, ["library"]) as client:
        report = client.library.link(table, encoding=encoding)
    if kind == "json":
        write_json(output, report.model_dump())
    elif report.unmatched or output:
        show_or_write_rows(output, kind, UNMATCHED_COLUMNS, map(dict, report.unmatched), list(UNMATCHED_COLUMNS))
    note(
        f"{counted(report.rows, 'row')}: {report.linked:,} linked, {report.known:,} linked before, "
        f"{len(report.unmatched):,} unmatched."
    )


@app.command()
def edit(
    track: Annotated[Path, typer.Argument(help="A track's file or id.")],
    title: Name = None,
    artist: Name = None,
    album: Name = None,
    isrc: Name = None,
    spotify_id: Annotated[str | None, typer.Option(help="Or the track's link or URI.")] = None,
    url: Url = None,
) -> None:
    """Correct a track's names, or give it a Spotify id. Its file is not changed."""
    from tonearm.commands.output.tables import write_json
    from tonearm.commands.session import connected
    from tonearm.library.queries import stored_track

    names = {"title": title, "artist": artist, "album": album, "isrc": isrc, "spotify_id": spotify_id}
    with connected(url, ["library"]) as client:
        changed = client.library.change(stored_track(client, track).id, **names)
    write_json(None, changed.model_dump(include={"id", *names}))


@app.command()
def remove(
    tracks: Annotated[list[Path] | None, typer.Argument(help="Tracks' files or ids.")] = None,
    folder: Annotated[Path | None, typer.Option(help="All that is in this folder, which need not exist.")] = None,
    missing: Annotated[bool, typer.Option("--missing", help="The tracks whose files are gone.")] = False,
    url: Url = None,
) -> None:
    """Forget tracks and their analyses. No file is deleted."""
    from tonearm.commands.output.terminal import counted, note
    from tonearm.commands.session import connected
    from tonearm.library.collecting import location
    from tonearm.library.queries import stored_track

    if not (tracks or folder or missing):
        raise CommandError("Name the tracks to forget, or give --folder or --missing.")
    with connected(url, ["library"]) as client:
        library, ids = client.library, {stored_track(client, name).id for name in tracks or ()}
        ids.update(track.id for track in (library.tracks(missing=True) if missing else ()))
        for track in library.tracks(folder=location(folder)) if folder else ():
            inside = [path for path in track.paths if folder and Path(path).is_relative_to(location(folder))]
            if inside == track.paths:
                ids.add(track.id)
            else:  # a copy elsewhere keeps it
                for path in inside:
                    library.remove_path(track.id, path)
        for track_id in ids:
            library.delete(track_id)
    note(f"Removed {counted(len(ids), 'track')}.")


app.add_typer(finding.app)
