"""`tonearm identify` and `tonearm scan`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tonearm.commands.options import Json, Url
from tonearm.errors import CommandError

if TYPE_CHECKING:
    from tonearm.client import Client

PANEL = "Songs and films"
REASONS = {"silent": "The recording is silent.", "too_short": "The recording is too short."}

app = typer.Typer()


def require_recordings(client: "Client") -> None:
    if not client.catalog().recordings:
        raise CommandError(
            "No song is enrolled, so none can be found. "
            "Run `tonearm catalog add FOLDER`, or `tonearm catalog add --samples` to try it out."
        )


@app.command(rich_help_panel=PANEL)
def identify(
    clip: Annotated[Path, typer.Argument(help="A few seconds or more of audio or video.")],
    as_json: Json = False,
    url: Url = None,
) -> None:
    """Name the enrolled song in a clip, and the films that it is in."""
    from tonearm.commands.output.songs import film_line, film_names, match_line
    from tonearm.commands.output.tables import write_json
    from tonearm.commands.output.terminal import say
    from tonearm.commands.session import check_input, connected

    check_input(clip)
    with connected(url, ["identify"]) as client:
        if not as_json:
            require_recordings(client)
        found = client.identify(clip)
    if as_json:
        write_json(None, found.model_dump(mode="json"))
        return
    if not found.matches:
        say(REASONS.get(found.reason or "", "No enrolled song matches."))
    for match in found.matches:
        say(match_line(match))
        for film in match.movies:
            say(f"  in {film_line(film)}")
        if match.possible_movies:
            say(f"  a song of this title is in {film_names(match.possible_movies)}")


@app.command(rich_help_panel=PANEL)
def scan(
    film: Annotated[Path, typer.Argument(help="Audio or video of up to four hours.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="Write a cue sheet (.csv, .xlsx), a mix's tracks (.cue, .txt), subtitles (.srt, .vtt), "
            "or .ndjson, .parquet or .json.",
        ),
    ] = None,
    form: Annotated[
        Literal["csv", "xlsx", "cue", "tracklist"] | None,
        typer.Option("--format", help="Print a cue sheet or a mix's tracks, where no --output says which."),
    ] = None,
    timecode: Annotated[str | None, typer.Option(help="In place of the file's start timecode: 01:00:00;00.")] = None,
    frame_rate: Annotated[float | None, typer.Option(min=1, max=1000, help="In place of the file's own.")] = None,
    as_json: Json = False,
    url: Url = None,
) -> None:
    """List every enrolled song in a film or a mix, with its start and end."""
    from tonearm.commands.output.destination import check_output
    from tonearm.commands.output.scans import is_scan_output, scan_kind, write_scan
    from tonearm.commands.output.terminal import clock, console, counted, note
    from tonearm.commands.session import check_input, connected
    from tonearm_shared.exports.scans import with_clock
    from tonearm_shared.exports.timecode import TIMECODE

    check_input(film)
    check_output(output, [film], is_scan_output)
    kind = scan_kind(output, form, as_json)
    if timecode and not re.match(TIMECODE, timecode):
        raise CommandError("Write --timecode as 01:00:00:00, or as '01:00:00;00' for drop-frame.")
    with connected(url, ["identify"]) as client, console(stderr=True).status("Listening"):
        require_recordings(client)
        sheet = client.scan(film)
    write_scan(with_clock(sheet, timecode, frame_rate), film, output, kind)
    unknown = sum(span.end - span.start for span in sheet.unidentified)
    rest = f", and {clock(unknown)} of music that matches nothing" if sheet.unidentified else ""
    note(REASONS.get(sheet.reason or "", f"Found {counted(len(sheet.cues), 'cue')}{rest}."))
