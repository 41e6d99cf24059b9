"""Tracks as a table or as a playlist, as the options choose."""

from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from typing import Any, cast

from tonearm.client import Client
from tonearm.commands.output.destination import check_output, is_screen, write_text
from tonearm.commands.output.tables import KINDS, kind_of, show_or_write_rows, write_json_list
from tonearm.commands.output.terminal import note
from tonearm.errors import CommandError
from tonearm_shared.contract.tracks import (
    NO_SEED,
    Copies,
    PlaylistFormat,
    SimilarTrack,
    Track,
    track_columns,
    track_row,
)

PLAYLISTS = {".m3u8": "m3u8", ".m3u": "m3u8", ".xml": "rekordbox", ".nml": "traktor"}
SHOWN = ("id", "artist", "title", "genre", "tempo", "camelot", "energy", "mood")
SHOWN_COPIES = ("group", "best", "id", "codec", "bit_rate", "path")


class TrackOutput:
    """Checks the options before anything is started."""

    def __init__(self, output: Path | None, as_json: bool, format: str | None, *, default: str = "csv") -> None:
        if format and as_json:
            raise CommandError("Give --json or --format, not both.")
        self._output = output
        self._kind = kind_of(output, as_json, KINDS | PLAYLISTS) if output or as_json else format or default
        if format and format != self._kind:
            raise CommandError(f"The name of --output asks for {self._kind}, and --format for {format}. Choose one.")
        self.is_playlist = self._kind in PLAYLISTS.values()
        check_output(output)

    def write(self, client: Client, like: int | Path | None = None, *, name: str | None = None, **query: Any) -> None:
        """The tracks that `query` finds: in the whole library, or among those that sound `like` one."""
        if self.is_playlist:
            name = name or (self._output.stem if self._output else None)
            write_text(
                self._output, client.library.export(cast(PlaylistFormat, self._kind), like=like, name=name, **query)
            )
        elif like is None:
            self._write_table(client.library.tracks(**query), Track, SHOWN)
        elif (found := client.library.similar(like, **query)).reason:
            raise CommandError(NO_SEED[found.reason])
        else:
            self._write_table(found.items, SimilarTrack, (*SHOWN, "similarity"))

    def write_duplicates(self, groups: list[Copies]) -> None:
        """A table has a row for each path."""
        if self._kind == "json":
            return write_json_list(self._output, (group.model_dump(mode="json") for group in groups))
        rows = (
            track_row(track) | {"group": number, "best": place == copy == 0, "path": path}
            for number, group in enumerate(groups, 1)
            for place, track in enumerate(group.tracks)
            for copy, path in enumerate(track.paths or [""])
        )
        columns = {"group": int, "best": bool} | track_columns()
        return show_or_write_rows(self._output, self._kind, columns, rows, SHOWN_COPIES)

    def _write_table(self, tracks: Iterable[Track], kind: type[Track], shown: tuple[str, ...]) -> None:
        rest = iter(tracks)
        first = list(islice(rest, 1))  # a refusal comes before any output
        if self._kind == "json":
            write_json_list(self._output, (track.model_dump(mode="json") for track in chain(first, rest)))
        else:
            rows = map(_shown_row if is_screen(self._output) else track_row, chain(first, rest))
            show_or_write_rows(self._output, self._kind, track_columns(kind), rows, shown)
        if not first:
            note("No track matches.")


def _shown_row(track: Track) -> dict[str, Any]:
    return track_row(track) | {"title": track.title or next((Path(path).name for path in track.paths), None)}
