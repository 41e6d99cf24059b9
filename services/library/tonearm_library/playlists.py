"""Tracks as a file for a player, a spreadsheet or a DJ program."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from urllib.parse import quote

from tonearm_library.columns import unpack
from tonearm_library.reading import renamed
from tonearm_shared.contract.tracks import Track, track_columns, track_row
from tonearm_shared.exports import COLLECTIONS, FORMATS
from tonearm_shared.exports.collection import as_posix
from tonearm_shared.tables import csv_lines

MEDIA_TYPES = {"m3u8": "audio/x-mpegurl; charset=utf-8", "csv": "text/csv"}
MEDIA_TYPES |= {name: kind.media_type for name, kind in FORMATS.items() if name in COLLECTIONS}
SUFFIXES = {"m3u8": ".m3u8", "csv": ".csv"} | {name: kind.suffix for name, kind in FORMATS.items()}


def path_of(track: Track, folder: str | None) -> str:
    """Of a track's paths, one in `folder` if there is one."""
    inside = (path for path in track.paths if folder and as_posix(path).is_relative_to(as_posix(folder)))
    return next(inside, track.paths[0])


def one_line(text: str) -> str:
    return " ".join(text.split())


def m3u8_entry(track: Track, folder: str | None, relative_to: str | None) -> str:
    path = path_of(track, folder or relative_to)
    name = " - ".join(filter(None, [track.artist, track.title or as_posix(path).stem]))
    if path.splitlines() != [path.strip()]:  # only a URL can hold a line break or end in a space
        path = ("file://" if path.startswith("/") else "") + quote(path)
    elif relative_to and path.startswith("/") and relative_to.startswith("/"):
        path = posixpath.relpath(path, relative_to)
    return f"#EXTINF:{round(track.duration)},{one_line(name)}\n{'./' if path.startswith('#') else ''}{path}\n"


def m3u8_head(name: str) -> str:
    return "#EXTM3U\n" + (f"#PLAYLIST:{one_line(name)}\n" if name else "")


def csv_text(tracks: Iterable[Track], kind: type[Track], *, header: bool) -> Iterator[str]:
    return csv_lines(list(track_columns(kind)), map(track_row, tracks), header=header)


def collection(format: str, tracks: Sequence[Track], packed: Mapping[int, bytes], name: str, folder: str | None) -> str:
    located = (track for track in tracks if track.paths and track.id in packed)
    return COLLECTIONS[format](
        ((path_of(track, folder), renamed(unpack(packed[track.id]), track)) for track in located), name
    )
