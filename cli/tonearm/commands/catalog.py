"""`tonearm catalog`."""

from pathlib import Path
from typing import Annotated

import typer

from tonearm.commands import songs as song_commands
from tonearm.commands.options import Encoding, Jobs, Json, TableOutput, Url
from tonearm.errors import CommandError

WIKIDATA = "wikidata"
SEARCH_COLUMNS = {"song_id": int, "song": str, "artist": str, "enrolled": bool, "films": str}

app = typer.Typer(name="catalog", help="Enrol songs, and keep the list of songs in films.", no_args_is_help=True)
app.add_typer(song_commands.app)


@app.command()
def add(
    paths: Annotated[list[Path] | None, typer.Argument(help="Audio files, and folders to search.")] = None,
    samples: Annotated[bool, typer.Option("--samples", help="Enrol the four samples, with their films.")] = False,
    title: Annotated[str | None, typer.Option(help="In place of one file's title tag.")] = None,
    artist: Annotated[str | None, typer.Option(help="In place of every file's artist tag.")] = None,
    refresh: Annotated[bool, typer.Option("--refresh", help="Read the tags of enrolled files again.")] = False,
    jobs: Jobs = None,
    url: Url = None,
) -> None:
    """Enrol recordings under their tags, and say which are in films. It skips what is enrolled already."""
    from tonearm.commands.output.progress import running
    from tonearm.commands.output.songs import film_names, song_name
    from tonearm.commands.output.terminal import counted, note, say
    from tonearm.commands.session import connected, default_jobs
    from tonearm.library.catalog import Enroller, file_titles, import_samples
    from tonearm.library.files import path_text, select
    from tonearm.library.ledger import open_ledger
    from tonearm_shared.contract.catalog import Enrolment
    from tonearm_shared.settings import Settings

    if bool(paths) == samples:
        raise CommandError("Name the files or folders to enrol, or else pass --samples.")
    files = select(paths).files if paths else []
    if title and len(files) != 1:
        raise CommandError("--title names one song. Give it one file.")
    with open_ledger(Settings().home) as ledger, connected(url, ["identify"]) as client:
        files = files or import_samples(client)
        enroller = Enroller(client, ledger, file_titles(files), title=title, artist=artist, refresh=refresh)
        in_films: set[int] = set()
        with running("Enrolling", enroller.enrol, files, jobs or default_jobs(url)) as (outcomes, counts):
            for outcome in outcomes:
                song = outcome.result
                if isinstance(song, Enrolment) and song.note and (title or artist or not outcome.skipped):
                    note(f"{path_text(outcome.path)}: {song.note}")
                if song and song.movies and song.id not in in_films:
                    in_films.add(song.id)
                    say(f"{song_name(song)}: {film_names(song.movies)}")
    note(
        f"{counted(len(files), 'file')}: {counts['new']:,} enrolled, {counts['skipped']:,} there already, "
        f"{counts['failed']:,} failed. {counted(len(in_films), 'song')} in films."
    )
    if (title or artist) and counts["skipped"]:
        note("What was there already keeps its names. `tonearm catalog edit` changes them.")
    if counts["failed"] == len(files):
        raise typer.Exit(1)


@app.command("import")
def import_(
    source: Annotated[str, typer.Argument(help="A table of song,artist,film,year,director and more, or `wikidata`.")],
    contact: Annotated[str | None, typer.Option(help="Your e-mail address or URL, which Wikidata asks for.")] = None,
    endpoint: Annotated[
        str | None, typer.Option(envvar="TONEARM_WIKIDATA_URL", help="A SPARQL address in place of Wikidata's own.")
    ] = None,
    restart: Annotated[bool, typer.Option("--restart", help="Do not resume an unfinished Wikidata import.")] = False,
    encoding: Encoding = None,
    as_json: Json = False,
    url: Url = None,
) -> None:
    """Add songs, films and the links between them. Nothing is added twice."""
    from tonearm.commands.output.songs import show_import
    from tonearm.commands.output.terminal import console, note
    from tonearm.commands.session import check_input, connected
    from tonearm.library.catalog import bookmark_path, import_wikidata
    from tonearm.library.wikidata import ENDPOINT
    from tonearm_shared.settings import Settings

    if source != WIKIDATA:
        check_input(Path(source))
    elif not contact:
        raise CommandError("Wikidata asks who is calling. Add --contact with your e-mail address or URL.")
    with connected(url, ["identify"]) as client, console(stderr=True).status("Importing"):
        if source == WIKIDATA and contact:
            bookmark = bookmark_path(Settings().home, endpoint := endpoint or ENDPOINT, url)
            if restart:
                bookmark.unlink(missing_ok=True)
            report = import_wikidata(client, contact, endpoint, bookmark, note)
        else:
            report = client.import_catalog(Path(source), encoding=encoding)
    show_import(report, as_json)


@app.command()
def export(
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write to this file.")] = None, url: Url = None
) -> None:
    """Write the songs, films and links as CSV. Only `tonearm backup` keeps the fingerprints too."""
    from itertools import chain

    from tonearm.commands.output.destination import check_output, write_text
    from tonearm.commands.output.tables import kind_of
    from tonearm.commands.session import connected

    check_output(output)
    kind_of(output, False, {".csv": "csv"})
    with connected(url, ["identify"]) as client:
        write_text(output, chain(["\N{BYTE ORDER MARK}"] if output else [], client.stream_catalog()))


@app.command()
def search(
    words: Annotated[list[str] | None, typer.Argument(help="From a song's title or artist, or a film's title.")] = None,
    enrolled: Annotated[bool, typer.Option("--enrolled", help="Only songs that can be identified.")] = False,
    limit: Annotated[int, typer.Option(min=1, help="The most songs to list.")] = 50,
    output: TableOutput = None,
    as_json: Json = False,
    url: Url = None,
) -> None:
    """List the songs that match, and the songs of the films that match."""
    from itertools import islice

    from tonearm.commands.output.destination import check_output
    from tonearm.commands.output.songs import film_names
    from tonearm.commands.output.tables import kind_of, show_or_write_rows, write_json
    from tonearm.commands.output.terminal import note
    from tonearm.commands.session import connected

    check_output(output)
    kind = kind_of(output, as_json)
    with connected(url, ["identify"]) as client:
        found = list(islice(client.songs(" ".join(words or []), enrolled=enrolled or None), limit + 1))
    songs = found[:limit]
    if kind == "json":
        write_json(output, [song.model_dump(mode="json") for song in songs])
    else:
        cells = ((s.id, s.title, s.artist, bool(s.recordings), film_names(s.movies)) for s in songs)
        rows = (dict(zip(SEARCH_COLUMNS, row, strict=True)) for row in cells)
        show_or_write_rows(output, kind, SEARCH_COLUMNS, rows, list(SEARCH_COLUMNS))
    if not found:
        note("Nothing matches.")
    elif len(found) > limit:
        note(f"These are the first {limit:,}. Add words, or raise --limit.")
