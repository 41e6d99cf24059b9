"""The commands of `tonearm catalog` that show and correct single songs."""

from typing import Annotated

import typer

from tonearm.commands.options import Json, Url
from tonearm.errors import CommandError

SongId = Annotated[int, typer.Argument(min=0, metavar="SONG_ID", help="As `catalog search` lists it.")]
Text = Annotated[str | None, typer.Option(show_default=False)]

app = typer.Typer()


@app.command()
def show(song_id: SongId, as_json: Json = False, url: Url = None) -> None:
    """Show a song with its details, recordings and films."""
    from tonearm.commands.output.songs import show_songs
    from tonearm.commands.session import connected

    with connected(url, ["identify"]) as client:
        show_songs([client.song(song_id)], as_json)


@app.command()
def edit(
    song_id: SongId,
    title: Text = None,
    artist: Text = None,
    composer: Text = None,
    publisher: Text = None,
    album: Text = None,
    isrc: Text = None,
    as_json: Json = False,
    url: Url = None,
) -> None:
    """Correct a song's names or details. An empty text clears one."""
    from tonearm.commands.output.songs import show_songs
    from tonearm.commands.session import connected

    with connected(url, ["identify"]) as client:
        details = {"composer": composer, "publisher": publisher, "album": album, "isrc": isrc}
        show_songs([client.change_song(song_id, title=title, artist=artist, **details)], as_json)


@app.command()
def split(
    song_id: Annotated[int | None, typer.Argument(min=0, help="As `catalog search` lists it.")] = None,
    every: Annotated[bool, typer.Option("--all", help="Split every song whose recordings sound different.")] = False,
    recording: Annotated[list[int] | None, typer.Option(help="The id of a recording for the new song.")] = None,
    film: Annotated[list[int] | None, typer.Option(help="The id of a film for the new song.")] = None,
    title: Annotated[str | None, typer.Option(help="Of the new song.")] = None,
    artist: Annotated[str | None, typer.Option(help="Of the new song.")] = None,
    as_json: Json = False,
    url: Url = None,
) -> None:
    """Make several songs of one. Without --recording or --film, each different sound becomes a song."""
    from tonearm.commands.output.songs import show_songs
    from tonearm.commands.output.terminal import counted, note
    from tonearm.commands.session import connected

    if every == (song_id is not None) or (every and (recording or film or title or artist)):
        raise CommandError("Give one song's id, or else --all alone.")
    with connected(url, ["identify"]) as client:
        ids = [song.id for song in client.songs(enrolled=True) if song.recordings[1:]] if song_id is None else [song_id]
        results = (
            client.split_song(each, recordings=recording or (), movies=film or (), title=title, artist=artist)
            for each in ids
        )
        divided = [parts for parts in results if len(parts) > 1]
    show_songs([song for parts in divided for song in parts], as_json)
    note(f"Split {counted(len(divided), 'song')}." if divided else "No recordings sound different. Nothing was split.")


@app.command()
def merge(
    song_id: Annotated[int, typer.Argument(min=0, metavar="SONG_ID", help="The song that stays.")],
    others: Annotated[list[int], typer.Argument(help="The ids of the songs that become part of it.")],
    as_json: Json = False,
    url: Url = None,
) -> None:
    """Make one song of several. It gains their recordings and films, and their names as aliases."""
    from tonearm.commands.output.songs import show_songs
    from tonearm.commands.session import connected

    with connected(url, ["identify"]) as client:
        show_songs([client.merge_songs(song_id, others)], as_json)
