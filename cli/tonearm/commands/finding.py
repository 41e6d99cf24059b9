"""The commands of `tonearm library` that find tracks."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tonearm.commands.options import Json, Url
from tonearm.errors import CommandError

if TYPE_CHECKING:
    from tonearm.client import Client

FILTERS_HELP = (
    "Words to search for; any of genre, subgenre, mood, key, artist, album, codec, folder, live and best, as in "
    "mood=relaxed or live=false; and ranges of tempo, energy, danceability, valence, acousticness, instrumentalness, "
    "speechiness, loudness, year, duration and more, as in tempo=90..110 or instrumentalness=0.5.."
)
SEED_HELP = "An audio file, which need not be in the library, or a track's id."
OUTPUT_HELP = "By its name: a playlist (.m3u8, .xml for Rekordbox, .nml for Traktor), .csv, .ndjson, .parquet or .json."
MAX_SIMILAR = 100

Filters = Annotated[list[str] | None, typer.Argument(help=FILTERS_HELP)]
Output = Annotated[Path | None, typer.Option("--output", "-o", help=OUTPUT_HELP)]
Format = Annotated[Literal["csv", "m3u8", "rekordbox", "traktor"] | None, typer.Option(help="For standard output.")]
Sort = Annotated[str | None, typer.Option(help="Such as tempo, artist or added. --sort=-energy reverses it.")]
Limit = Annotated[int | None, typer.Option(min=1, help="The most tracks.")]
Mix = Annotated[bool, typer.Option("--mix", help="Only tracks whose key and tempo mix with the seed's.")]

app = typer.Typer()


@contextmanager
def seeded(url: str | None, seed: Path | None, *, mix: bool) -> Iterator[tuple["Client", int | Path | None]]:
    """The models are loaded only for a file that is not in the library."""
    from tonearm.commands.session import connected
    from tonearm.library.queries import named_track

    with connected(url, ["library"]) as client:
        track = seed and named_track(client, seed)
        if track or url or not seed:
            yield client, track.id if track else seed
            return
    with connected(url, ["library", "genre", *(["segments"] if mix else [])]) as client:
        yield client, seed


@app.command("list")
def list_(
    filters: Filters = None,
    sort: Sort = None,
    limit: Limit = None,
    output: Output = None,
    format: Format = None,
    as_json: Json = False,
    url: Url = None,
) -> None:
    """List the tracks that pass the filters.

    tonearm library list mood=relaxed instrumentalness=0.5.. tempo=90..110 live=false
    """
    from tonearm.commands.output.library import TrackOutput
    from tonearm.commands.session import connected
    from tonearm.library.queries import filters_of

    out, query = TrackOutput(output, as_json, format), filters_of(filters)
    with connected(url, ["library"]) as client:
        out.write(client, None, sort=sort, limit=limit, **query)


@app.command()
def similar(
    seed: Annotated[Path, typer.Argument(help=SEED_HELP)],
    filters: Filters = None,
    mix: Mix = False,
    limit: Annotated[int, typer.Option(min=1, max=MAX_SIMILAR, help="The most tracks.")] = 20,
    output: Output = None,
    format: Format = None,
    as_json: Json = False,
    url: Url = None,
) -> None:
    """List the tracks that sound most like one, the nearest first."""
    from tonearm.commands.output.library import TrackOutput
    from tonearm.library.queries import filters_of

    out, query = TrackOutput(output, as_json, format), filters_of(filters)
    with seeded(url, seed, mix=mix) as (client, like):
        out.write(client, like, mix=mix, limit=limit, **query)


@app.command()
def playlist(
    filters: Filters = None,
    like: Annotated[
        Path | None, typer.Option(help=f"Open with this, and go on with similar tracks. {SEED_HELP}")
    ] = None,
    mix: Mix = False,
    order: Annotated[
        Literal["mix"] | None, typer.Option(help="Sequence it so that key, tempo and energy flow.")
    ] = None,
    sort: Sort = None,
    limit: Limit = None,
    name: Annotated[str | None, typer.Option(help="By default, that of the file.")] = None,
    relative: Annotated[bool, typer.Option("--relative", help="Give M3U8 paths from the playlist's folder.")] = False,
    output: Output = None,
    format: Format = None,
    url: Url = None,
) -> None:
    """Write a playlist, with the best copy of each recording. It is M3U8 unless you choose another format."""
    from tonearm.commands.output.library import TrackOutput
    from tonearm.library.collecting import location
    from tonearm.library.queries import filters_of

    if (mix and not like) or (sort and like):
        raise CommandError("--mix goes with --like, and --sort without it. For a set that flows, give --order mix.")
    out, query = TrackOutput(output, False, format, default="m3u8"), {"best": "true"} | filters_of(filters)
    folder = location(output.parent if output else Path()) if relative else None
    chosen = {"mix": mix, "with_seed": True} if like else {"sort": sort}
    with seeded(url, like, mix=mix) as (client, seed):
        if not client.library.count(**query):
            raise CommandError("No track matches, so no playlist was written.")
        out.write(client, seed, name=name, order=order, limit=limit, relative_to=folder, **chosen, **query)


@app.command()
def duplicates(output: Output = None, format: Format = None, as_json: Json = False, url: Url = None) -> None:
    """List the recordings that are stored more than once, the best copy first. Nothing is deleted."""
    from tonearm.commands.output.library import TrackOutput
    from tonearm.commands.output.terminal import counted, note
    from tonearm.commands.session import connected
    from tonearm.library.collecting import distinct_files

    out = TrackOutput(output, as_json, format)
    with connected(url, ["library"]) as client:
        groups = list(filter(None, map(distinct_files, client.library.duplicates())))
        if out.is_playlist:
            out.write(client, duplicate=True, sort="recording")
        else:
            out.write_duplicates(groups)
    note(f"{counted(len(groups), 'recording')} stored more than once.")
