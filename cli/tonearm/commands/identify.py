"""`tonearm identify` and `tonearm scan`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
        typer.Option("--output", "-o", help="Write .srt or .vtt subtitles, or .csv, .ndjson, .parquet or .json."),
    ] = None,
    as_json: Json = False,
    url: Url = None,
) -> None:
    """List every enrolled song in a film, with its start and end."""
    from tonearm.commands.output.destination import check_output, write_text
    from tonearm.commands.output.songs import CUE_COLUMNS, SUBTITLE_KINDS, cue_row, subtitles
    from tonearm.commands.output.tables import KINDS, kind_of, show_or_write_rows, write_json
    from tonearm.commands.output.terminal import console, counted, note
    from tonearm.commands.session import check_input, connected

    check_input(film)
    check_output(output, [film])
    kind = kind_of(output, as_json, KINDS | SUBTITLE_KINDS)
    with connected(url, ["identify"]) as client, console(stderr=True).status("Listening"):
        require_recordings(client)
        sheet = client.scan(film)
    if kind == "json":
        write_json(output, sheet.model_dump(mode="json"))
    elif kind in SUBTITLE_KINDS.values():
        write_text(output, subtitles(sheet.cues, kind))
    else:
        shown = ["start_time", "end_time", "song", "artist", "confidence"]
        show_or_write_rows(output, kind, CUE_COLUMNS, map(cue_row, sheet.cues), shown)
    note(REASONS.get(sheet.reason or "", f"Found {counted(len(sheet.cues), 'cue')}."))
